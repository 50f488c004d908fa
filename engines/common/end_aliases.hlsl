#undef dFdx
#undef dFdy
#undef vec2
#undef vec3
#undef vec4
#undef mix
#undef inversesqrt
