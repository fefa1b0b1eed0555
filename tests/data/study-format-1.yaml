# A study in format 1, which every later simtlab must read. sweep-format-1.csv and .json are its results.
format: 1
programs:
  - ../../programs/first-lesson/launch.yaml
  - name: two launches
    run: [../../programs/first-lesson/squares.ptx, --block, 64, --buffer, "out:type=u32,count=64", --args, "out,64",
          --repeat, 2]
configs: [fermi]
set: {launch.overhead: 1000}
vary:
  block.max_threads: [32, 1024]
options: [--cold-caches]
plot: [none]
