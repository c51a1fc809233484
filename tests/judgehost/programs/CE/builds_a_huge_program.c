char filled[600 << 20] = {1};
int main(void) { return filled[5]; }
