#include <algorithm>
#include <cmath>
#include <random>

#include <hwy/targets.h>
#include <rapidcheck.h>

#include "base/parallel.hpp"
#include "fixtures/cone_reference.hpp"
#include "fixtures/worst_case_heights.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

constexpr std::array kinds{ConeKind::relaxed, ConeKind::conservative};

int random_int(int min, int max) {
    return *rc::gen::resize(100, rc::gen::inRange(min, max + 1));
}

ConeOptions make_random_options() {
    return {kinds.at(random_int(0, 1)),
            {static_cast<WrapMode>(random_int(0, 1)), static_cast<WrapMode>(random_int(0, 1))}};
}

/// Returns a worst-case height map, scaled down and perturbed by random amounts.
HeightMap make_random_heights(int width, int height) {
    std::mt19937 random(random_int(0, 1000));
    HeightMap heights = make_worst_case_heights(*rc::gen::elementOf(get_worst_case_names()), width, height, random());
    const int divisor = *rc::gen::element(1, 1, 3, 50);
    const int roughness = *rc::gen::element(1, 1, 3, 300, 5000);
    for (auto& texel : heights.texels) texel = std::min<int>(texel / divisor + random() % roughness, 65535);
    return heights;
}

TEST(ConeSearch, MatchesAnalyticRatioForSpike) {
    HeightMap heights(64, 32);
    heights(60, 3) = 65535;
    const auto get_expected_code = [](double distance) { return static_cast<int>(255 * std::sqrt(distance / 64)); };
    for (const ConeKind kind : kinds) {
        // The closest texel of the 3 × 3 neighborhood determines the code.
        EXPECT_EQ(find_cones(heights, {kind, WrapMode::clamp})(2, 30), get_expected_code(std::hypot(57, 26)));
        EXPECT_EQ(find_cones(heights, {kind, WrapMode::wrap})(2, 30), get_expected_code(std::hypot(5, 4)));
        EXPECT_EQ(find_cones(heights, {kind, {WrapMode::wrap, WrapMode::clamp}})(2, 30),
                  get_expected_code(std::hypot(5, 26)));
    }
}

TEST(ConeSearch, MonotonicStepLimitsOnlyConservativeCones) {
    HeightMap heights(40, 40);
    for (int y = 0; y < 40; ++y) std::fill_n(heights.row(y) + 30, 10, 65535);
    EXPECT_EQ(find_cones(heights, {ConeKind::relaxed, WrapMode::clamp}), ConeCodes(40, 40, 255));
    EXPECT_EQ(find_cones(heights, {ConeKind::conservative, WrapMode::clamp})(19, 5), 127);
}

TEST(ConeSearch, ConstantMapYieldsMaximumRatio) {
    EXPECT_EQ(find_cones(HeightMap(1, 1, 7)), ConeCodes(1, 1, 255));
    EXPECT_EQ(find_cones(HeightMap(33, 5, 40000)), ConeCodes(33, 5, 255));
    EXPECT_THROW(find_cones(HeightMap()), Error);
}

TEST(ConeSearch, MatchesBruteForce) {
    EXPECT_TRUE(rc::check([] {
        const int shape = random_int(0, 3);
        const int width = random_int(1, shape == 0 ? 400 : shape == 1 ? 6 : 70);
        const int height = random_int(1, shape == 0 ? 6 : shape == 1 ? 400 : 70);
        const HeightMap heights = make_random_heights(width, height);
        const ConeOptions options = make_random_options();
        RC_ASSERT(count_cone_mismatches(heights, options, find_cones(heights, options)) == 0);
    }));
}

TEST(ConeSearch, MatchesBruteForceAtSampledTexelsOfLargerMaps) {
    EXPECT_TRUE(rc::check([] {
        const HeightMap heights = make_random_heights(random_int(100, 330), random_int(100, 330));
        const ConeOptions options = make_random_options();
        const ConeCodes codes = find_cones(heights, options);
        for (int sample = 0; sample < 3; ++sample) {
            const int x = random_int(0, heights.width - 1);
            const int y = random_int(0, heights.height - 1);
            RC_ASSERT(is_rounded_down(compute_reference_value(heights, options, x, y), codes(x, y)));
        }
    }));
}

TEST(ConeSearch, IsIndependentOfSimdWidthAndThreadCount) {
    for (const std::string& name : get_worst_case_names()) {
        const HeightMap heights = make_worst_case_heights(name, 301, 203);
        for (const ConeKind kind : kinds) {
            const ConeCodes expected = find_cones(heights, {kind});
            for (const auto target : hwy::SupportedAndGeneratedTargets()) {
                hwy::SetSupportedTargetsForTest(target);
                run_with_thread_limit(1, [&] {
                    EXPECT_TRUE(find_cones(heights, {kind}) == expected) << name << hwy::TargetName(target);
                });
            }
            hwy::SetSupportedTargetsForTest(0);
        }
    }
}

TEST(ConeSearch, StopsWhenCancelled) {
    std::atomic<bool> cancel = false;
    const Progress progress{.report = [&](std::string_view, float) { cancel = true; }, .cancel = &cancel};
    EXPECT_THROW(find_cones(make_worst_case_heights("noise", 2048, 2048), {}, progress), Cancelled);
}

TEST(ConeMips, EveryLevelIsExactForItsOwnHeights) {
    const HeightMap heights = make_worst_case_heights("waves", 75, 22);
    const ConeOptions options{.edge = {WrapMode::wrap, WrapMode::clamp}};
    const std::vector<ConeMap> levels = generate_cone_mips({heights, find_cones(heights, options), options});
    ASSERT_EQ(levels.size(), 7);
    for (std::size_t i = 0; i < levels.size(); ++i) {
        EXPECT_EQ(levels[i].heights.width, 75 >> i);
        EXPECT_EQ(levels[i].heights.height, std::max(22 >> i, 1));
        EXPECT_EQ(count_cone_mismatches(levels[i].heights, options, levels[i].cones), 0) << i;
    }
}

TEST(ConeMips, OddSizePreservesMeanHeight) {
    HeightMap heights(5, 1);
    heights.texels = {0, 0, 5000, 0, 10000};
    EXPECT_THAT(generate_height_mips(heights)[1].texels, testing::ElementsAre(1000, 5000));
}

}  // namespace
}  // namespace relief::test
