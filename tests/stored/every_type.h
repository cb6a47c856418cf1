#define SEVEN 7
struct Pair { int a, b; };
