// The whole shader library except the tracer, which is relief/surface.h. Unused functions have no run-time cost.
#ifndef RELIEF_LIBRARY_H
#define RELIEF_LIBRARY_H

#include "relief/debug.h"
#include "relief/environment.h"
#include "relief/ggx.h"
#include "relief/semantics.h"
#include "relief/shadows.h"
#include "relief/tangent_frame.h"
#include "relief/transforms.h"

#endif
