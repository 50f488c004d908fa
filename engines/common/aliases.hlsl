#ifndef RELIEF_HLSL
#define RELIEF_HLSL
#endif
#define dFdx ddx
#define dFdy ddy
