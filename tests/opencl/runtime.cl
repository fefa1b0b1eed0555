/* The kernels of runtime.c. */

kernel void append(global int *log, int digit)
{
    *log = 10 * *log + digit;
}

kernel __attribute__((reqd_work_group_size(2, 1, 1))) __attribute__((vec_type_hint(uint4))) void
mix(global long *restrict out, char3 small, constant short *table, local volatile double *room)
{
    room[get_local_id(0)] = small.z * table[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    atom_add(out, (long)room[1 - get_local_id(0)] << 32);
}

kernel void add_bytes(global const char *bytes, global int *sum)
{
    char16 all = vload16(0, bytes + 1);
    *sum = all.s0 + all.sf + bytes[31];
}
