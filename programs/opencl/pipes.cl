/* How many primes there will be is not known beforehand, which is what a pipe is good for. */
kernel void produce(write_only pipe uint primes)
{
    uint number = get_global_id(0);
    bool is_prime = number >= 2;
    for (uint divisor = 2; is_prime && divisor * divisor <= number; divisor++)
        is_prime = number % divisor;
    if (is_prime)
        write_pipe(primes, &number);
}

kernel void consume(read_only pipe uint primes, global atomic_uint *total)
{
    uint sum = 0;
    for (uint prime; read_pipe(primes, &prime) == 0;)
        sum += prime;
    sum = work_group_reduce_add(sum);
    if (get_local_id(0) == 0)
        atomic_fetch_add_explicit(total, sum, memory_order_relaxed);
}
