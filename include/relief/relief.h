// C API of the baker, for engine plug-ins; docs/libraries.md has an example. All functions are thread safe and use all
// cores. The caller owns all buffers, and a failed call modifies none of them. Paths are UTF-8.
#pragma once

// NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is C
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum relief_status {
    RELIEF_OK,
    RELIEF_BAD_ARGUMENT,  ///< a null pointer or an out-of-range value
    RELIEF_FAILED,        ///< invalid input or a write error
    RELIEF_CANCELLED,
    RELIEF_OUT_OF_MEMORY,
} relief_status;

/// Integer components are normalized (UNORM).
typedef enum relief_component_type { RELIEF_U8, RELIEF_U16, RELIEF_F32 } relief_component_type;

/// Interleaved, naturally aligned components, row-major from the top left.
typedef struct relief_image {
    const void* pixels;
    int width;     ///< 1 to 16384
    int height;    ///< 1 to 16384
    int channels;  ///< 1: gray; 2: gray and alpha; 3: RGB; 4: RGBA
    relief_component_type component_type;
    ptrdiff_t row_bytes;  ///< row stride: 0 for tightly packed rows, negative for bottom-up storage
} relief_image;

typedef enum relief_green { RELIEF_GREEN_AUTO, RELIEF_GREEN_UP, RELIEF_GREEN_DOWN } relief_green;

typedef enum relief_edge {
    RELIEF_EDGE_AUTO,  ///< detect from the texels; relief_cone_map() uses RELIEF_EDGE_WRAP
    RELIEF_EDGE_WRAP,
    RELIEF_EDGE_WRAP_X,  ///< wrap in x, clamp in y
    RELIEF_EDGE_WRAP_Y,
    RELIEF_EDGE_CLAMP,
} relief_edge;

typedef enum relief_kind { RELIEF_KIND_RELAXED, RELIEF_KIND_CONSERVATIVE } relief_kind;

/// A zero-initialized struct or a null pointer selects the defaults.
typedef struct relief_options {
    relief_green green;
    relief_edge edge;
    relief_kind kind;
    float depth;    ///< relief_bake(): as a fraction of the larger dimension; 0 derives it from the normals
    int max_size;   ///< relief_bake(): maps with a larger dimension are downsampled
    int cone_size;  ///< relief_bake(): like max_size, for the height map only
    int threads;    ///< maximum thread count; 0 uses all cores
    /// Called only on the calling thread, with the stage's completed `fraction` in [0, 1]. Return nonzero to cancel.
    int (*progress)(void* user, const char* stage, float fraction);
    void* user;
} relief_options;

/// The parameters that a call used, whether specified or detected.
typedef struct relief_detected_parameters {
    relief_green green;
    relief_edge edge;
    float depth;  ///< maximum minus minimum height, as a fraction of the larger dimension
} relief_detected_parameters;

/// Writes width × height values to `heights`, normalized to [0, 65535], 65535 highest. `detected` may be null.
relief_status relief_height_from_normal(const relief_image* normal, const relief_options* options, uint16_t* heights,
                                        relief_detected_parameters* detected);

/// Writes width × height RG16 texels to `cone_map`: the height, then the square root of the cone ratio. Heights are
/// read from the first channel and are not normalized.
relief_status relief_cone_map(const relief_image* heights, const relief_options* options, uint16_t* cone_map);

/// Implements `relief bake SOURCE -o DIRECTORY`. A batch continues after errors and then reports the first one.
/// `detected` may be null; for a batch, it receives the first material's parameters.
relief_status relief_bake(const char* source, const char* output_directory, const relief_options* options,
                          relief_detected_parameters* detected);

/// Returns the message of this thread's last call, or "" if it succeeded. Valid until the thread's next call.
const char* relief_last_error(void);

/// Returns the version of the loaded library, such as "0.1.0".
const char* relief_version(void);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using, readability-identifier-naming)
