// A shell would report SIGXFSZ, the output limit's signal, with this number.
int main(void) { return 153; }
