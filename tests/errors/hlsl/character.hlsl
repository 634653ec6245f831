[numthreads(1, 1, 1)]
void main() {
    printf("one " "string %d", '\x61');
}
