// Kernels in which the assembler merges neighbouring shared accesses, or might. Each comment gives the requests
// and wavefronts that Nsight Compute 2025.3 counted on an H200 for one block, with n = 64 and NVRTC 13.0.
// A dash stands where the profiler's count includes instructions that ran with no active lane.
// clang-format off

// product<float,16,0>        block 16,16  loads 640 768  stores 64 64
// product<float,32,0>        block 32,32  loads 2560 3072  stores 128 128
// product<float,16,1>        block 16,16  loads 1024 1024  stores 64 128
// product<float,16,2>        block 16,16  loads 768 768  stores 64 128
// product<float,12,0>        block 12,12  loads 450 522  stores 60 60
// product<float,10,0>        block 10,10  loads 420 420  stores 56 56
// product<float,7,0>         block 7,7    loads 280 280  stores 40 40
// product<float,32,4>        block 32,32  loads 2560 3072  stores 128 128
// product<float,2,0>         block 2,2    loads 96 96  stores 64 64
// product<double,16,0>       block 16,16  loads 768 1536  stores 64 128
// product<double,10,0>       block 10,10  loads 420 735  stores 56 98
// product<double,16,1>       block 16,16  loads 1024 1536  stores 64 128
// product<short,16,0>        block 16,16  loads 640 640  stores 64 64
// product<short,10,0>        block 10,10  loads 420 420  stores 56 56
// product<char,16,0>         block 16,16  loads 1024 1024  stores 64 64
// product<int,10,0>          block 10,10  loads 420 420  stores 56 56
template <class V, int T, int Pad>
__global__ void product(const float* in, float* out, int n) {
    __shared__ V as[T][T + Pad], bs[T][T + Pad];
    int tx = threadIdx.x, ty = threadIdx.y;
    V sum = 0;
    for (int t = 0; t < n; t += T) {
        as[ty][tx] = (V)in[ty * n + t + tx];
        bs[ty][tx] = (V)in[(t + ty) * n + tx];
        __syncthreads();
        for (int k = 0; k < T; ++k) sum += as[ty][k] * bs[k][tx];
        __syncthreads();
    }
    out[ty * T + tx] = sum;
}

// Fills N floats of s, and then runs the rest.
#define KERNEL(name, N, declarations, ...)                      \
    __global__ void name(const float* in, float* out, int n) { \
        declarations;                                           \
        int t = threadIdx.x, tx = t % 16, ty = t / 16;          \
        float sum = 0;                                          \
        for (int i = t; i < N; i += 256) s[i] = in[i];          \
        __syncthreads();                                        \
        __VA_ARGS__                                             \
        out[t] = sum;                                           \
    }
#define STATIC(name, N, ...) KERNEL(name, N, __shared__ float s[N], __VA_ARGS__)

// dyn_fixed                  block 256,1  loads 160 192  stores 32 32
KERNEL(dyn_fixed, 1024, extern __shared__ float s[],
       for (int k = 0; k<16; ++k) sum += s[ty*16+k]*s[256+k*16+tx];)

// dyn_runtime                block 256,1  loads 256 256  stores 32 32
KERNEL(dyn_runtime, 1024, extern __shared__ float s[],
       int T = n/4; for (int k = 0; k<T; ++k) sum += s[ty*T+k]*s[256+k*T+tx];)

// runtime_bound              block 256,1  loads 256 512  stores 32 32
STATIC(runtime_bound, 1024, for (int k = 0; k<n; ++k) sum += s[ty*64+k];)

// runtime_odd                block 256,1  loads 608 1192  stores 32 32
STATIC(runtime_odd, 1024, for (int k = 0; k<n-5; ++k) sum += s[ty*64+k]*s[k];)

// serial_sum_blockdim        block 256,1  loads 64 64  stores 8 8
STATIC(serial_sum_blockdim, 256, if (t == 0) for (int k = 0; k<blockDim.x; ++k) sum += s[k];)

// stencil                    block 256,1  loads 32 32  stores 10 10
STATIC(stencil, 300, sum = s[t]+s[t+1]+s[t+2]+s[t+3];)

// pairs                      block 256,1  loads 8 16  stores 16 16
STATIC(pairs, 512, sum = s[2*t]+s[2*t+1];)

// triples                    block 256,1  loads 24 24  stores 24 24
STATIC(triples, 768, sum = s[3*t]*s[3*t+1]+s[3*t+2];)

// quads                      block 256,1  loads 8 32  stores 32 32
STATIC(quads, 1024, sum = s[4*t]*s[4*t+1]+s[4*t+2]*s[4*t+3];)

// xyz                        block 256,1  loads 8 32  stores 32 32
STATIC(xyz, 1024, sum = s[4*t]*s[4*t+1]+s[4*t+2];)

// backwards                  block 256,1  loads 32 64  stores 8 8
STATIC(backwards, 256, for (int k = 15; k >= 0; --k) sum = sum*2+s[ty*16+k];)

// mirror                     block 256,1  loads 32 128  stores 32 32
STATIC(mirror, 1024, sum = s[1023-4*t]*s[1022-4*t]+s[1021-4*t]*s[1020-4*t];)

// swizzle                    block 256,1  loads 128 128  stores 8 8
STATIC(swizzle, 256, for (int k = 0; k<16; ++k) sum += s[ty*16+(k^ty)];)

// swizzle4                   block 256,1  loads 64 128  stores 32 32
STATIC(swizzle4, 1024, for (int k = 0; k<32; ++k) sum += s[ty*32+((((k/4)^(ty&7))*4)+k%4)];)

// conv                       block 256,1  loads 256 504  stores 35 35
STATIC(conv, 1100, for (int j = 0; j<5; ++j) for (int k = 0; k<5; ++k) sum += s[1024+j*5+k]*s[(ty+j)*20+tx+k];)

// weights_odd                block 256,1  loads 96 112  stores - 11
KERNEL(weights_odd, 301, __shared__ float s[301]; __shared__ float w[9],
       if (t<9) w[t] = in[t]; __syncthreads(); for (int k = 0; k<9; ++k) sum += w[k]*s[t+k];)

// after_scalar               block 256,1  loads 136 136  stores - 9
KERNEL(after_scalar, 256, __shared__ float f; __shared__ float s[256],
       if (t == 0) f = n; __syncthreads(); for (int k = 0; k<16; ++k) sum += s[ty*16+k]*f;)

// scalars                    block 256,1  loads 16 24  stores - 9
KERNEL(scalars, 256, __shared__ float a; __shared__ float b; __shared__ float c; __shared__ float d; __shared__ float s[256],
       if (t == 0) {a = in[0]; b = in[1]; c = in[2]; d = in[3]; } __syncthreads(); sum = a*b+c*d+s[t];)

// nbody3                     block 256,1  loads 1536 3072  stores 24 24
STATIC(nbody3, 768, for (int j = 0; j<256; ++j) { float dx = s[3*j]-t, dy = s[3*j+1]-t, dz = s[3*j+2]; sum += rsqrtf(dx*dx+dy*dy+dz*dz+1); })

// guarded                    block 256,1  loads - 96  stores 8 8
STATIC(guarded, 256, for (int k = 0; k<16; ++k) if (k<n/5) sum += s[ty*16+k];)

// branchy                    block 256,1  loads 32 64  stores 8 8
STATIC(branchy, 256, for (int k = 0; k<16; ++k) { if (s[ty*16+k] >= t) out[256+t*16+k] = 1; })

// inplace                    block 256,1  loads 32 104  stores 56 128
STATIC(inplace, 1024, for (int k = 1; k<4; ++k) s[4*t+k] += s[4*t+k-1]; __syncthreads(); sum = s[t];)

// doubling                   block 256,1  loads 40 136  stores 64 160
STATIC(doubling, 1024, for (int k = 0; k<4; ++k) s[4*t+k] *= 2; __syncthreads(); sum = s[t];)

// four_stores                block 256,1  loads 8 8  stores 40 64
STATIC(four_stores, 1024, for (int k = 0; k<4; ++k) s[4*t+k] = in[t+k*256]; __syncthreads(); sum = s[t];)

// three_stores               block 256,1  loads 8 8  stores 48 96
STATIC(three_stores, 1024, for (int k = 0; k<3; ++k) s[4*t+k] = in[t+k*256]; __syncthreads(); sum = s[t];)

// zero_row                   block 256,1  loads 8 8  stores 160 640
STATIC(zero_row, 4096, for (int k = 0; k<16; ++k) s[16*t+k] = 0; __syncthreads(); sum = s[t];)

// store_two                  block 256,1  loads 8 8  stores 64 96
STATIC(store_two, 1024, for (int k = 0; k<2; ++k) { s[2*t+k] = t+k; s[512+2*t+k] = n+k; } __syncthreads(); sum = s[t];)

// structs                    block 256,1  loads 16 40  stores 16 40
STATIC(structs, 256, struct P{float x,y,z,w; }; __shared__ P p[256]; p[t] = {s[t],1.f*t,2.f*t,3.f*n}; __syncthreads(); P q = p[255-t]; sum = q.x*q.y+q.z*q.w;)

// blelloch                   block 256,1  loads 40 182  stores 36 111
STATIC(blelloch, 512, int o = 1; for (int d = 256; d>0; d >>= 1) { __syncthreads(); if (t<d) s[o*(2*t+2)-1] += s[o*(2*t+1)-1]; o *= 2; } __syncthreads(); sum = s[t];)

// interleaved                block 256,1  loads - 102  stores - 55
STATIC(interleaved, 256, for (int d = 1; d<256; d *= 2) { if (t%(2*d) == 0) s[t] += s[t+d]; __syncthreads(); } sum = s[0];)

// strided                    block 256,1  loads - 94  stores - 55
STATIC(strided, 256, for (int d = 1; d<256; d *= 2) { int i = 2*d*t; if (i<256) s[i] += s[i+d]; __syncthreads(); } sum = s[0];)

// volatile_tail              block 256,1  loads 4 16  stores 8 8
STATIC(volatile_tail, 256, volatile float* v = s; if (t<32) { sum = v[4*t]+v[4*t+1]+v[4*t+2]+v[4*t+3]; })

// warp_sums                  block 256,1  loads 16 32  stores 1 1
STATIC(warp_sums, 8, for (int k = 0; k<8; ++k) sum += s[k];)

// double_buffer              block 256,1  loads 128 256  stores 16 16
STATIC(double_buffer, 512, for (int p = 0; p<n/16; ++p) { const float* b = s+(p&1)*256; for (int k = 0; k<16; ++k) sum += b[ty*16+k]; __syncthreads(); })

// ping_pong                  block 256,1  loads 32 64  stores 48 48
STATIC(ping_pong, 512, float*a = s,*b = s+256; for (int p = 0; p<n/16; ++p) { for (int k = 0; k<4; ++k) sum += a[ty*16+k]; b[t] = sum; __syncthreads(); float*c = a; a = b; b = c; })

// bitonic                    block 256,1  loads 16 24  stores 24 32
STATIC(bitonic, 512, float a = s[2*t],b = s[2*t+1]; if (a >= b) { s[2*t] = b; s[2*t+1] = a; } __syncthreads(); sum = s[t];)
