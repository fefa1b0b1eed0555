// Element i goes through `rounds` rounds of recipe i % 4.
extern "C" __global__ void stir(int rounds, unsigned *data)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned x = data[i];
    if (i % 4 == 0) {
        for (int round = 0; round < rounds; round++)
            x = (x ^ x >> 7) + 1;
    } else if (i % 4 == 1) {
        for (int round = 0; round < rounds; round++)
            x = (x + (x << 3)) ^ round;
    } else if (i % 4 == 2) {
        for (int round = 0; round < rounds; round++)
            x = (x ^ x << 5) - 3;
    } else {
        for (int round = 0; round < rounds; round++)
            x = x - (x >> 9) + round;
    }
    data[i] = x;
}
