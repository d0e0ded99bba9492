// The same kernels as in kernels.cu.
kernel void saxpy(int n, float a, global const float* x, global float* y) {
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i];
}

kernel void transpose(int n, global const float* in, global float* out) {
    local float tile[32][33];
    int tx = get_local_id(0), ty = get_local_id(1), bx = get_group_id(0) * 32, by = get_group_id(1) * 32;
    for (int j = 0; j < 32; j += 8)
        tile[ty + j][tx] = in[(by + ty + j) * n + bx + tx];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 32; j += 8)
        out[(bx + ty + j) * n + by + tx] = tile[tx][ty + j];
}

kernel void matmul(int n, global const float* a, global const float* b, global float* c) {
    int col = get_group_id(0) * get_local_size(0) + get_local_id(0);
    int row = get_group_id(1) * get_local_size(1) + get_local_id(1);
    if (row < n && col < n) {
        float sum = 0;
        for (int k = 0; k < n; ++k)
            sum += a[row * n + k] * b[k * n + col];
        c[row * n + col] = sum;
    }
}

kernel void stencil(int n, global const float* in, global float* out) {
    int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = in[i - n] + in[i + n] + in[i - 1] + in[i + 1] - 4 * in[i];
}

kernel void reduce(global const int* in, global int* out) {
    local int s[256];
    int t = get_local_id(0);
    s[t] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = get_local_size(0) / 2; d > 0; d /= 2) {
        if (t < d)
            s[t] += s[t + d];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        out[get_group_id(0)] = s[0];
}

kernel void gather(uint n, global const float* in, global float* out) {
    uint i = get_global_id(0), hash = i * 2654435761u;
    out[i] = in[(hash ^ hash >> 15) * 2246822519u % n];
}

kernel void layout(int n, int c, int h, int w, global const float* in, global float* out) {
    int i = get_global_id(0);
    if (i < n)
        out[((i / (w * h * c) * h + i / w % h) * w + i % w) * c + i / (w * h) % c] = in[i];
}

kernel void tiled(int n, global const float* a, global const float* b, global float* c) {
    local float as[16][16], bs[16][16];
    int tx = get_local_id(0), ty = get_local_id(1), x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int t = 0; t < n; t += 16) {
        as[ty][tx] = a[y * n + t + tx];
        bs[ty][tx] = b[(t + ty) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; ++k)
            sum += as[ty][k] * bs[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * n + x] = sum;
}

kernel void interleaved(global const int* in, global int* out) {
    local int s[256];
    int t = get_local_id(0);
    s[t] = in[get_group_id(0) * 256 + t];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 1; d < get_local_size(0); d *= 2) {
        if (t % (2 * d) == 0)
            s[t] += s[t + d];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        atomic_add(out, s[0]);
}

kernel void histogram(global const int* in, global int* out) {
    local int s[256];
    int t = get_local_id(0), i = get_group_id(0) * 256 + t;
    s[t] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&s[(in[i] + i * 7) & 255], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[t], s[t]);
}
