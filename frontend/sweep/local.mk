simtlab_SOURCES += frontend/sweep/command.c frontend/sweep/flags.c frontend/sweep/flags.h frontend/sweep/folder.c \
	frontend/sweep/gnuplot.c frontend/sweep/gnuplot.h frontend/sweep/measures.c frontend/sweep/plots.c \
	frontend/sweep/points.c frontend/sweep/results.c frontend/sweep/study.c frontend/sweep/study.h \
	frontend/sweep/study_file.c frontend/sweep/sweep.h frontend/sweep/tables.c frontend/sweep/targets.c \
	frontend/sweep/slurm.c frontend/sweep/workers.c
simtlab_LDADD += -lm
