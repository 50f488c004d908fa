// Fault injection: GPU out-of-memory, device loss, a missing driver and host out-of-memory. See layer/.
#include <csignal>
#include <cstdlib>
#include <format>

#include "base/files.hpp"
#include "fixtures/process_status.hpp"
#include "relief/render.hpp"
#include "support/render_fixture.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

using Arguments = std::vector<std::string>;

const std::map<std::string, std::string> expected_messages{{"memory", "out of GPU memory"},
                                                           {"lost", "GPU device lost"}};

class FaultInjection : public RenderFixture {
protected:
    FaultInjection() {
        setenv("VK_ADD_LAYER_PATH", RELIEF_LAYERS, 1);
        setenv("VK_INSTANCE_LAYERS", "VK_LAYER_RELIEF_faults", 1);
        setenv("FAULT_LOG", log_path.c_str(), 1);
        write_texture("height.png", 8, 8, [](float u, float v) { return glm::vec4(glm::vec3(u * v), 1); });
    }

    /// Runs `function` with Vulkan call number `call_number` failing. Returns whether that call was reached.
    bool run_with_fault(const std::string& kind, int call_number, const std::function<void()>& function) const {
        setenv("FAULT", std::format("{} {}", kind, call_number).c_str(), 1);
        function();
        unsetenv("FAULT");
        return fs::remove(log_path);
    }

    /// Each command writes to "out" or "out.png".
    static inline const std::vector<Arguments> commands{
        {"render", "box", "-o", "out.png", "--size", "16x16"},
        {"inspect", "box", "-o", "out", "--size", "16x16"},
        {"compare", "height.png", "-o", "out", "--size", "8x8", "--rays", "10"},
        {"cone", "height.png", "-o", "out.png", "--device", "gpu"}};

    void expect_command_error(const Arguments& command, const std::string& message,
                              const Arguments& environment = {}) const {
        SCOPED_TRACE(command[0]);
        RunOptions options{directory.path(), environment};
        options.environment.emplace_back("RELIEF_VALIDATE=0");
        expect_error(run_relief(command, options), "relief: ", message);
        EXPECT_FALSE(fs::exists(directory / "out") || fs::exists(directory / "out.png"));
    }

    fs::path log_path = directory / "fault.log";
};

// Validation is enabled, so each failure must also leave all Vulkan objects in a valid state.
TEST_F(FaultInjection, RendererThrowsAndRecoversAtEachFaultPoint) {
    const LoadedScene loaded = load_scene(
        directory.write("a.scene.toml", "ambient = 0.5\n" + front_camera + make_wall("params.metallic = 0.5")));
    const auto render_with = [&](render::Renderer& renderer) {
        const render::PreparedScene scene = renderer.prepare(loaded);
        EXPECT_EQ(renderer.probe(scene, small_linear_options, {9, 9}).size(), 1);
        return renderer.render(scene, small_linear_options);
    };
    const Image expected = render_with(get_shared_renderer());
    const std::size_t object_count = gpu::Device::get_shared().get_live_objects().size();
    for (const auto& fault : expected_messages) {
        int call_number = 0;
        for (bool was_injected = true; was_injected;) {
            render::Renderer renderer;
            std::string error;
            was_injected = run_with_fault(fault.first, ++call_number, [&] {
                try {
                    render_with(renderer);
                } catch (const Error& exception) {
                    error = exception.what();
                }
            });
            SCOPED_TRACE(std::format("{} {}", fault.first, call_number));
            if (was_injected) {
                EXPECT_THAT(error, HasSubstr(fault.second));
            }
            EXPECT_EQ(render_with(renderer), expected);
        }
        EXPECT_GT(call_number, 4);
    }
    EXPECT_EQ(gpu::Device::get_shared().get_live_objects().size(), object_count);
}

TEST_F(FaultInjection, AllocatesExactSizeIfBlockDoesNotFit) {
    const gpu::Device device;
    setenv("FAULT_MAX_ALLOCATION", "100000", 1);
    const gpu::Buffer buffer(device, {.name = "small", .size = 4096});
    EXPECT_THAT(get_error_message([&] { gpu::Buffer(device, {.name = "large", .size = 200000}); }),
                AllOf(HasSubstr("out of GPU memory"), HasSubstr("buffer \"large\"")));
    unsetenv("FAULT_MAX_ALLOCATION");
    EXPECT_EQ(device.get_memory_statistics().allocated_bytes, 4096);
}

TEST_F(FaultInjection, RendersOnPortabilityDriver) {
    const fs::path manifest = directory.write("portability_icd.json", R"({
        "file_format_version": "1.0.1",
        "ICD": {"library_path": "libvulkan_lvp.so", "api_version": "1.3.0", "is_portability_driver": true}})");
    const ProcessResult result =
        run_relief(commands[0], {directory.path(),
                                 {"VK_ICD_FILENAMES=" + manifest.string(),
                                  "RELIEF_DEVICE=", "FAULT_PORTABILITY_SUBSET=1", "RELIEF_VALIDATE=0"}});
    EXPECT_EQ(result.exit_code, 0) << result.err;
    EXPECT_TRUE(fs::exists(directory / "out.png"));
}

TEST_F(FaultInjection, RenderImageThrowsError) {
    for (const auto& fault : expected_messages) {
        const auto function = [&] {
            EXPECT_THAT(get_error_message([] { render_image("box", {8, 8}); }), HasSubstr(fault.second));
        };
        EXPECT_TRUE(run_with_fault(fault.first, 3, function));
    }
}

TEST_F(FaultInjection, CommandsPrintOneErrorLineAndWriteNoOutput) {
    for (const Arguments& command : commands) {
        EXPECT_TRUE(
            run_with_fault("memory", 4, [&] { expect_command_error(command, expected_messages.at("memory")); }));
        EXPECT_TRUE(run_with_fault("lost", 3, [&] { expect_command_error(command, expected_messages.at("lost")); }));
        expect_command_error(command, "no Vulkan 1.3 driver",
                             {"VK_ICD_FILENAMES=" + (directory / "none.json").string()});
    }
}

TEST_F(FaultInjection, ViewerExitsOnDeviceLoss) {
    EXPECT_TRUE(run_with_fault("lost", 8, [&] {
        const ProcessResult result =
            run_program({"xvfb-run", "-a", "timeout", "60", get_relief_executable(), "view", "box", "--size", "64x64"});
        EXPECT_EQ(result.exit_code, 1);
        EXPECT_THAT(result.out + result.err, HasSubstr("relief: GPU device lost"));
    }));
}

TEST_F(FaultInjection, HostOutOfMemoryErrorNamesInputAndWorkaround) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "AddressSanitizer cannot start with an address space limit";
#endif
    write_image(directory / "large.png", Image(8192, 8192, 1, ComponentType::u8));
    const ProcessResult result =
        run_program({"prlimit", "--as=250000000", get_relief_executable(), "cone", "large.png", "-o", "out.png"},
                    {directory.path()});
    expect_error(result, "large.png: out of memory", "fewer --threads");
}

TEST_F(FaultInjection, SigintTerminatesLongFrame) {
    // The last shader is cached while the frame is recorded. Executing the frame would take many minutes.
    const auto interrupt = [&](int pid) {
        EXPECT_TRUE(wait_until([&] {
            std::error_code error_code;
            return std::distance(fs::directory_iterator(directory / "cache/entries-1", error_code), {}) >= 4 &&
                   !has_signal_handler(pid, SIGINT);
        }));
        kill(pid, SIGINT);
    };
    const ProcessResult result =
        run_relief({"render", "box", "-o", "out.png", "--size", "2000x2000", "--samples", "256", "--frames", "9999"},
                   {directory.path(), {"RELIEF_CACHE=cache", "RELIEF_VALIDATE=0"}, interrupt});
    EXPECT_EQ(result.exit_code, 128 + SIGINT);
    EXPECT_EQ(result.err, "");  // the process exits without waiting for the frame or printing "interrupted"
    EXPECT_FALSE(fs::exists(directory / "out.png"));
}

TEST_F(FaultInjection, RejectsNonFiniteOptionsAndReportsStdoutWriteFailure) {
    for (const char* option : {"--time=inf", "--time=1e39", "--error=nan"}) {
        const ProcessResult result = run_relief({"render", "box", "-o", directory / "out.png", option});
        EXPECT_EQ(result.exit_code, 2);
        EXPECT_THAT(result.err, HasSubstr("not a finite number"));
    }
    EXPECT_THAT(get_error_message([] { render_image("box", {.time = NAN}); }), HasSubstr("finite"));
    expect_error(
        run_program({"sh", "-c", "exec \"$0\" convert height.png out.png --json >/dev/full", get_relief_executable()},
                    {directory.path()}),
        "standard output", "cannot write");
}

TEST_F(FaultInjection, RebuildsCorruptCacheEntries) {
    const RunOptions options{directory.path(), {"RELIEF_CACHE=cache", "RELIEF_VALIDATE=0"}};
    const Arguments command{"render", "height.png", "-o", "out.png", "--size", "16x16", "--show", "uv"};
    ASSERT_EQ(run_relief(command, options).exit_code, 0);
    const std::string expected = read_file(directory / "out.png");
    int entry_count = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory / "cache")) {
        if (entry.is_regular_file()) fs::resize_file(entry, ++entry_count % 2 == 0 ? entry.file_size() / 2 : 1 << 16);
    }
    EXPECT_GT(entry_count, 4);
    EXPECT_EQ(run_relief(command, options).exit_code, 0);
    EXPECT_EQ(read_file(directory / "out.png"), expected);
}

}  // namespace
}  // namespace relief::test
