#define TEN(x) x x x x x x x x x x
char text[] = TEN(TEN(TEN(TEN(TEN(TEN(TEN(TEN(TEN("0123456789")))))))));
