// A thousand errors, each shown with the macros that led to it.
#define A int x = ; int y = ; int z = ; int w = ;
#define B A A A A
#define C B B B B
#define D C C C C
D D D D
