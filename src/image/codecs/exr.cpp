#include <mutex>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfStringAttribute.h>
#include <ImfThreading.h>

#include "base/parallel.hpp"
#include "image/codecs/bytes.hpp"
#include "image/half_float.hpp"

namespace relief::codec {
namespace {

class MemoryStream : public Imf::IStream {
public:
    explicit MemoryStream(std::string_view bytes) : IStream(""), bytes_(bytes) {}

    bool read(char* dst, int count) override {
        if (position_ > bytes_.size() || static_cast<std::size_t>(count) > bytes_.size() - position_) {
            reached_eof = true;
            throw Iex::InputExc("unexpected end of file");
        }
        position_ += bytes_.copy(dst, count, position_);
        return position_ < bytes_.size();
    }
    std::uint64_t tellg() override { return position_; }
    void seekg(std::uint64_t position) override { position_ = position; }

    bool reached_eof = false;

private:
    std::string_view bytes_;
    std::uint64_t position_ = 0;
};

/// OpenEXR has its own thread pool, which is started on first use.
void start_thread_pool() {
    static std::once_flag once;
    std::call_once(once, [] { Imf::setGlobalThreadCount(get_thread_count() > 1 ? get_thread_count() : 0); });
}

/// Returns channel names in RGBA order, from the default layer if it has color, otherwise from the first that does.
std::vector<std::string> select_channels(const Imf::ChannelList& channels) {
    if (channels.begin() == channels.end()) fail_corrupt("the EXR channel list is empty");
    if (channels.findChannel("RY") != nullptr) throw Error("luminance/chroma EXR is not supported; save it as RGB");
    std::set<std::string> layers;
    channels.layers(layers);
    layers.insert("");
    for (const std::string& layer : layers) {
        const std::string prefix = layer.empty() ? layer : layer + ".";
        const auto has_channel = [&](const char* name) { return channels.findChannel(prefix + name) != nullptr; };
        std::vector<std::string> names;
        if (has_channel("R") && has_channel("G")) {
            names = {prefix + "R", prefix + "G", prefix + "B"};
        } else if (has_channel("X") && has_channel("Y")) {
            names = {prefix + "X", prefix + "Y", prefix + "Z"};
        } else if (has_channel("Y") || has_channel("R")) {
            names = {prefix + (has_channel("Y") ? "Y" : "R")};
        } else {
            continue;
        }
        if (has_channel("A")) names.push_back(prefix + "A");
        return names;
    }
    return {channels.begin().name()};
}

Imf::FrameBuffer make_frame_buffer(const std::vector<std::string>& names, Imf::PixelType type, const void* samples,
                                   const Imath::Box2i& window) {
    const std::size_t size = type == Imf::HALF ? 2 : 4;
    Imf::FrameBuffer frame_buffer;
    for (std::size_t c = 0; c < names.size(); ++c) {
        const char* first = static_cast<const char*>(samples) + c * size;
        frame_buffer.insert(names[c], Imf::Slice::Make(type, first, window, names.size() * size));
    }
    return frame_buffer;
}

Image decode(MemoryStream& stream, std::string_view bytes, DecodeScope scope) {
    // Validate the header first: Imf::InputFile allocates tables proportional to the declared dimensions.
    Imf::Header header;
    int version = ByteReader(bytes, 4).read<int>();
    stream.seekg(8);
    header.readFrom(stream, version);
    const Imath::Box2i window = header.dataWindow();
    const std::vector<std::string> names = select_channels(header.channels());
    Image image =
        make_unallocated_image(std::int64_t{window.max.x} - window.min.x + 1,
                               std::int64_t{window.max.y} - window.min.y + 1, std::ssize(names), ComponentType::f32);
    if (scope == DecodeScope::header) return image;

    for (auto attribute = header.begin(); attribute != header.end(); ++attribute) {
        const auto* text = dynamic_cast<const Imf::StringAttribute*>(&attribute.attribute());
        const std::string key = attribute.name();
        if (text != nullptr && key != "type" && key != "name") image.metadata[key] = text->value();
    }
    start_thread_pool();
    stream.seekg(0);
    Imf::InputFile file(stream);
    allocate_pixels(image, bytes.size(), std::size_t{1} << 18);
    file.setFrameBuffer(make_frame_buffer(names, Imf::FLOAT, image.bytes.data(), window));
    file.readPixels(window.min.y, window.max.y);
    return image;
}

}  // namespace

Image decode_exr(std::string_view bytes, DecodeScope scope) {
    MemoryStream stream(bytes);
    try {
        return decode(stream, bytes, scope);
    } catch (const Iex::BaseExc& exception) {
        if (stream.reached_eof) fail_truncated();
        const std::string_view message = exception.what();
        constexpr std::string_view file_name_suffix = "\"\". ";
        const std::size_t prefix_offset = message.rfind(file_name_suffix);
        fail_corrupt(prefix_offset == std::string_view::npos ? message
                                                             : message.substr(prefix_offset + file_name_suffix.size()));
    }
}

std::string encode_exr(const Image& image, const EncodeOptions& options) {
    std::vector<std::string> names =
        image.channels < 3 ? std::vector<std::string>{"Y"} : std::vector<std::string>{"R", "G", "B"};
    if (image.has_alpha()) names.emplace_back("A");
    const Imf::PixelType type = options.half_floats ? Imf::HALF : Imf::FLOAT;
    Imf::Header header(image.width, image.height);
    header.zipCompressionLevel() = 1;
    for (const std::string& name : names) header.channels().insert(name, Imf::Channel(type));
    for (const auto& [key, value] : image.metadata) {
        if (!key.empty() && header.find(key) == header.end()) header.insert(key, Imf::StringAttribute(value));
    }
    std::vector<std::uint8_t> halves(options.half_floats ? image.bytes.size() / 2 : 0);
    halves_from_floats(image.row<float>(0), halves.data(), halves.size() / 2);

    start_thread_pool();
    Imf::StdOSStream stream;
    {
        Imf::OutputFile file(stream, header);
        file.setFrameBuffer(
            make_frame_buffer(names, type, (options.half_floats ? halves : image.bytes).data(), header.dataWindow()));
        file.writePixels(image.height);
    }
    return stream.str();
}

}  // namespace relief::codec
