#include "city/build/outline.hpp"

#include <algorithm>
#include <memory>

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>
#include <glm/glm.hpp>

#include "base/parallel.hpp"

namespace relief::city {
namespace {

constexpr float min_area = 0.01F;

using Points = std::vector<glm::vec2>;

float compute_ring_area(const Points& ring) {
    float area = 0;
    for (std::size_t i = 2; i < ring.size(); ++i) area += compute_signed_area(ring[0], ring[i - 1], ring[i]);
    return area;
}

Points orient_ring(Points ring, bool counter_clockwise) {
    if ((compute_ring_area(ring) > 0) != counter_clockwise) std::ranges::reverse(ring);
    return ring;
}

void remove_duplicate_points(Points& ring) {
    ring.erase(std::unique(ring.begin(), ring.end()), ring.end());
    if (ring.size() > 1 && ring.back() == ring.front()) ring.pop_back();
}

/// Snaps to 1/1024 m, so that the triangulation is independent of the coordinates' least significant digits.
Points snap_points(const Ring& ring) {
    Points points;
    points.reserve(ring.size());
    for (const glm::dvec2 exact : ring) points.emplace_back(glm::round(exact * 1024.0) / 1024.0);
    remove_duplicate_points(points);
    return points;
}

void add_triangle(Outline& outline, const Points& vertices) {
    const Points oriented = orient_ring(vertices, true);
    outline.triangles.insert(outline.triangles.end(), oriented.begin(), oriented.end());
    outline.area += compute_ring_area(oriented);
}

/// Fast path: most buildings are convex quadrilaterals, which do not need GEOS.
bool add_if_convex_quad(Outline& outline, const Points& points) {
    if (points.size() != 4) return false;
    const Points ring = orient_ring(points, true);
    for (int i = 0; i < 4; ++i) {
        if (compute_signed_area(ring[i], ring[(i + 1) % 4], ring[(i + 2) % 4]) <= 0) return false;
    }
    add_triangle(outline, {ring[0], ring[1], ring[2]});
    add_triangle(outline, {ring[0], ring[2], ring[3]});
    outline.rings.push_back(ring);
    return true;
}

/// A ring of unordered points has O(n²) self-intersections, which would take hours to repair.
bool exceeds_intersection_limit(const std::vector<Points>& rings) {
    std::vector<std::pair<glm::vec2, glm::vec2>> edges;
    for (const Points& ring : rings) {
        for (std::size_t i = 0; i < ring.size(); ++i) {
            const glm::vec2 next = ring[(i + 1) % ring.size()];
            edges.push_back(ring[i].x < next.x ? std::pair(ring[i], next) : std::pair(next, ring[i]));
        }
    }
    std::ranges::sort(edges, {}, [](const auto& edge) { return edge.first.x; });
    const auto straddles_line = [](const auto& line, const auto& edge) {
        return compute_signed_area(line.first, line.second, edge.first) *
                   compute_signed_area(line.first, line.second, edge.second) <
               0;
    };
    int intersection_count = 0;
    for (auto first_edge = edges.begin(); first_edge != edges.end() && intersection_count <= max_self_intersections;
         ++first_edge) {
        for (auto second_edge = first_edge + 1;
             second_edge != edges.end() && second_edge->first.x <= first_edge->second.x; ++second_edge) {
            if (straddles_line(*first_edge, *second_edge) && straddles_line(*second_edge, *first_edge))
                ++intersection_count;
        }
    }
    return intersection_count > max_self_intersections;
}

/// Repair can create points that are equal as 32-bit floats. A wall between them would have no normal.
void add_ring(Outline& outline, Points ring, bool counter_clockwise) {
    remove_duplicate_points(ring);
    if (ring.size() >= 3) outline.rings.push_back(orient_ring(std::move(ring), counter_clockwise));
}

/// A GEOS context. Not thread safe: use one per thread.
class GeosContext {
public:
    GeosContext() { GEOSMakeValidParams_setMethod_r(context_, make_valid_params_, GEOS_MAKE_VALID_STRUCTURE); }
    GeosContext(const GeosContext&) = delete;
    GeosContext& operator=(const GeosContext&) = delete;
    ~GeosContext() {
        GEOSMakeValidParams_destroy_r(context_, make_valid_params_);
        GEOS_finish_r(context_);
    }

    void add_polygon(Outline& outline, const std::vector<Points>& rings) const {
        std::vector<GEOSGeometry*> linear_rings;
        linear_rings.reserve(rings.size());
        for (const Points& ring : rings) linear_rings.push_back(make_ring(ring));
        Geometry shape = take_ownership(
            GEOSGeom_createPolygon_r(context_, linear_rings[0], linear_rings.data() + 1, linear_rings.size() - 1));
        if (GEOSisValid_r(context_, shape.get()) != 1) {
            outline.has_excess_intersections |= exceeds_intersection_limit(rings);
            if (outline.has_excess_intersections) return;
            shape = take_ownership(GEOSMakeValidWithParams_r(context_, shape.get(), make_valid_params_));
            outline.was_repaired = true;
        }
        for_each_polygon(shape.get(), [&](const GEOSGeometry* polygon) {
            const Geometry triangles = take_ownership(GEOSConstrainedDelaunayTriangulation_r(context_, polygon));
            if (!triangles) return;
            for_each_polygon(triangles.get(), [&](const GEOSGeometry* triangle) {
                add_triangle(outline, get_ring_points(GEOSGetExteriorRing_r(context_, triangle)));
            });
            add_ring(outline, get_ring_points(GEOSGetExteriorRing_r(context_, polygon)), true);
            for (int i = 0; i < GEOSGetNumInteriorRings_r(context_, polygon); ++i) {
                add_ring(outline, get_ring_points(GEOSGetInteriorRingN_r(context_, polygon, i)), false);
            }
        });
    }

private:
    struct GeometryDeleter {
        GEOSContextHandle_t context;
        void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(context, geometry); }
    };
    using Geometry = std::unique_ptr<GEOSGeometry, GeometryDeleter>;

    [[nodiscard]] Geometry take_ownership(GEOSGeometry* geometry) const { return {geometry, {context_}}; }

    [[nodiscard]] GEOSGeometry* make_ring(const Points& points) const {
        Ring closed(points.begin(), points.end());
        closed.push_back(closed.front());
        return GEOSGeom_createLinearRing_r(context_,
                                           GEOSCoordSeq_copyFromBuffer_r(context_, &closed[0].x, closed.size(), 0, 0));
    }

    [[nodiscard]] Points get_ring_points(const GEOSGeometry* ring) const {
        Ring closed(GEOSGeomGetNumPoints_r(context_, ring));
        GEOSCoordSeq_copyToBuffer_r(context_, GEOSGeom_getCoordSeq_r(context_, ring), &closed[0].x, 0, 0);
        return {closed.begin(), closed.end() - 1};
    }

    void for_each_polygon(const GEOSGeometry* geometry, const std::function<void(const GEOSGeometry*)>& visit) const {
        if (geometry == nullptr || GEOSisEmpty_r(context_, geometry) != 0) return;
        const int type = GEOSGeomTypeId_r(context_, geometry);
        if (type == GEOS_POLYGON) return visit(geometry);
        if (type != GEOS_MULTIPOLYGON && type != GEOS_GEOMETRYCOLLECTION) return;
        for (int i = 0; i < GEOSGetNumGeometries_r(context_, geometry); ++i) {
            for_each_polygon(GEOSGetGeometryN_r(context_, geometry, i), visit);
        }
    }

    GEOSContextHandle_t context_ = GEOS_init_r();
    GEOSMakeValidParams* make_valid_params_ = GEOSMakeValidParams_create_r(context_);
};

Outline triangulate_footprint(const Footprint& footprint, const GeosContext& geos) {
    Outline outline;
    for (const Polygon& polygon : footprint.polygons) {
        std::vector<Points> rings;
        for (const Ring& ring : polygon) {
            Points points = snap_points(ring);
            if (points.size() >= 3) rings.push_back(std::move(points));
            if (rings.empty()) break;
        }
        if (rings.empty() || (rings.size() == 1 && add_if_convex_quad(outline, rings[0]))) continue;
        geos.add_polygon(outline, rings);
    }
    const bool is_valid = !outline.has_excess_intersections && outline.area >= min_area && !outline.rings.empty();
    return is_valid ? outline : Outline{.has_excess_intersections = outline.has_excess_intersections};
}

}  // namespace

bool Outline::contains(glm::vec2 point) const {
    bool inside = false;
    for (const Points& ring : rings) {
        glm::vec2 from = ring.back();
        for (const glm::vec2 to : ring) {
            const bool straddles = (from.y > point.y) != (to.y > point.y);
            if (straddles && (compute_signed_area(from, to, point) > 0) == (to.y > from.y)) inside = !inside;
            from = to;
        }
    }
    return inside;
}

std::vector<Outline> triangulate_footprints(std::span<const Footprint> footprints, const Progress& progress) {
    progress.update("Triangulating", 0);
    std::vector<Outline> outlines(footprints.size());
    parallel_ranges(static_cast<int>(footprints.size()), [&](int begin, int end) {
        const GeosContext geos;
        for (int i = begin; i < end; ++i) {
            progress.throw_if_cancelled();
            outlines[i] = triangulate_footprint(footprints[i], geos);
        }
    });
    return outlines;
}

}  // namespace relief::city
