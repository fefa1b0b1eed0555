/* Pipes, under the names that clang calls. One kernel runs at a time, and it only reads a pipe or only writes it, so
 * a reservation holds at once and committing it has nothing to do.
 * A reserve_id_t has the number of its packets in the high half, and the place of the first in the low. */

typedef global struct pipe_header *pipe_pointer;

#define NO_RESERVATION ULONG_MAX

/* `direction` is 1 to write and -1 to read. */
HELPER ulong reserve(pipe_pointer header, uint count, long direction)
{
    ulong change = direction * count;
    if (!count)
        return NO_RESERVATION;
    if (atom_add(&header->held, change) + change > header->capacity) {
        atom_sub(&header->held, change);
        return NO_RESERVATION;
    }
    ulong first = atom_add(direction > 0 ? &header->packets_written : &header->packets_read, (ulong)count);
    return upsample(count, (uint)(first % header->capacity));
}

HELPER void copy_packet(void *target, const void *source, uint size, uint alignment)
{
    if (alignment % sizeof(uint) == 0)
        for (uint i = 0; i < size / sizeof(uint); i++)
            ((uint *)target)[i] = ((const uint *)source)[i];
    else
        for (uint i = 0; i < size; i++)
            ((uchar *)target)[i] = ((const uchar *)source)[i];
}

HELPER int move_packet(pipe_pointer header, ulong reservation, uint index, void *own, uint size, uint alignment,
                       long direction)
{
    if (reservation == NO_RESERVATION || index >= reservation >> 32)
        return -1;
    ulong place = (ulong)(uint)reservation + index;
    place -= place >= header->capacity ? header->capacity : 0;
    void *packet = (global uchar *)header + PIPE_PACKETS_OFFSET + place * size;
    copy_packet(direction > 0 ? packet : own, direction > 0 ? own : packet, size, alignment);
    return 0;
}

#define GROUP_RESERVATION(prefix, group, is_leader, verb, direction)                                               \
    INTRINSIC void *prefix##reserve_##verb##_pipe(pipe_pointer header, uint count, uint size, uint alignment)      \
    {                                                                                                              \
        return (void *)broadcast(group, is_leader ? reserve(header, count, direction) : 0, 0);                     \
    }                                                                                                              \
    INTRINSIC void prefix##commit_##verb##_pipe(pipe_pointer header, void *reservation, uint size, uint alignment) \
    {                                                                                                              \
    }

#define PIPE_FUNCTIONS(verb, access, direction)                                                               \
    INTRINSIC int __##verb##_pipe_2(pipe_pointer header, void *own, uint size, uint alignment)                \
    {                                                                                                         \
        return move_packet(header, reserve(header, 1, direction), 0, own, size, alignment, direction);        \
    }                                                                                                         \
    INTRINSIC int __##verb##_pipe_4(pipe_pointer header, void *reservation, uint index, void *own, uint size, \
                                    uint alignment)                                                           \
    {                                                                                                         \
        return move_packet(header, (ulong)reservation, index, own, size, alignment, direction);               \
    }                                                                                                         \
    INTRINSIC void *__reserve_##verb##_pipe(pipe_pointer header, uint count, uint size, uint alignment)       \
    {                                                                                                         \
        return (void *)reserve(header, count, direction);                                                     \
    }                                                                                                         \
    INTRINSIC void __commit_##verb##_pipe(pipe_pointer header, void *reservation, uint size, uint alignment)  \
    {                                                                                                         \
    }                                                                                                         \
    INTRINSIC uint __get_pipe_num_packets_##access(pipe_pointer header, uint size, uint alignment)            \
    {                                                                                                         \
        return clamp(*(volatile global long *)&header->held, 0L, (long)header->capacity);                     \
    }                                                                                                         \
    INTRINSIC uint __get_pipe_max_packets_##access(pipe_pointer header, uint size, uint alignment)            \
    {                                                                                                         \
        return header->capacity;                                                                              \
    }                                                                                                         \
    GROUP_RESERVATION(__work_group_, WORK_GROUP, get_local_linear_id() == 0, verb, direction)                 \
    GROUP_RESERVATION(__sub_group_, SUB_GROUP, get_sub_group_local_id() == 0, verb, direction)

PIPE_FUNCTIONS(read, ro, -1)
PIPE_FUNCTIONS(write, wo, 1)

BUILTIN bool is_valid_reserve_id(reserve_id_t reservation)
{
    return ADDRESS_OF(reservation) != NO_RESERVATION;
}
