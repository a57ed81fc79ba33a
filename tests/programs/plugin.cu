// A kernel in a library that variety.cu opens with dlopen.
__global__ void plug(int *out, int round) {
  *out += 100 * round;  // PLUG
}

extern "C" void plugin_run(int *out, int round) {
  plug<<<1, 1>>>(out, round);
  cudaDeviceSynchronize();
}
