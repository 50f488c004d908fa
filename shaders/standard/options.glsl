// Declarations shared by the standard effect's two stages. src/render/standard_effect.cpp defines the option macros; a
// disabled option is undefined, and generates no code.
#include "relief/semantics.h"
#include "relief/tangent_frame.h"
#include "relief/view.h"

RELIEF_BLOCK(ReliefMaterialBlock, ReliefMaterial, material);

#if defined(NORMAL_MAP) || defined(DETAIL_NORMAL_MAP) || defined(DETAIL_HEIGHT_MAP)
#define TANGENTS
#endif

#ifndef CUSTOM_INPUTS  // defined by a Layer's shader that builds its own ShadingPoint
layout(location = RELIEF_POSITION) VARYING vec3 world_position;
layout(location = RELIEF_NORMAL) VARYING vec3 world_normal;
#ifdef VERTEX_COLOR
layout(location = RELIEF_COLOR) VARYING vec4 vertex_color;
#endif

#ifdef SECOND_UV
layout(location = RELIEF_TEXCOORD + 4) VARYING vec2 vertex_second_uv;
#endif

#ifdef WORLD_TILES
layout(location = RELIEF_TEXCOORD) flat VARYING vec3 entity_x;
layout(location = RELIEF_TEXCOORD + 1) flat VARYING vec3 entity_y;
#else
layout(location = RELIEF_TEXCOORD) VARYING vec2 vertex_uv;
#ifdef TANGENTS
layout(location = RELIEF_TANGENT) VARYING vec4 world_tangent;
#endif
#ifdef CONE_MAP
layout(location = RELIEF_TEXCOORD + 1) VARYING vec3 frame_u;
layout(location = RELIEF_TEXCOORD + 2) VARYING vec3 frame_v;
layout(location = RELIEF_TEXCOORD + 3) VARYING vec3 frame_up;
#endif
#endif
#endif

#ifdef CONE_MAP
uniform sampler2D cone_map;
#define RELIEF_SAMPLE(uv, level) textureLod(cone_map, uv, level).rg
#define RELIEF_CELL(uv, level) textureGather(cone_map, uv, 0)
#include "relief/surface.h"

ReliefMap get_relief_map() {
    ReliefMap map = relief_map(material.cone_size, material.cone_levels, material.depth, METHOD);
    map.edge_u = EDGE_U;
    map.edge_v = EDGE_V;
    map.uv_min = relief_draw.uv_bounds.xy;
    map.uv_max = relief_draw.uv_bounds.zw;
    map.offset_bias = material.offset_bias;
    map.layers = material.layers;
    return map;
}
#endif
