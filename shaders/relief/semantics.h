// The location of each semantic, for vertex inputs and varyings. HLSL gets them from its semantics; GLSL writes
// `layout(location = RELIEF_NORMAL) in vec3 normal;`.
#ifndef RELIEF_SEMANTICS_H
#define RELIEF_SEMANTICS_H

#define RELIEF_POSITION 0
#define RELIEF_NORMAL 1
#define RELIEF_TANGENT 2
#define RELIEF_BINORMAL 3
#define RELIEF_COLOR 4
#define RELIEF_COLOR1 5
#define RELIEF_TEXCOORD 6  // TEXCOORDn follows at RELIEF_TEXCOORD + n

#endif
