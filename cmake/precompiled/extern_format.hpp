// In C++23 mode libstdc++ 16 instantiates every standard formatter in each translation unit that includes <format>,
// which takes about 3 s at -O2. These declarations suppress that; extern_format.cpp holds the one instantiation.
// The names are internal to libstdc++, so any other release compiles without them.
#pragma once

#include <format>
#include <string_view>

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE == 16
#define RELIEF_EXTERN_FORMAT
// NOLINTBEGIN(bugprone-std-namespace-modification, bugprone-reserved-identifier)
namespace std::__format {
extern template _Sink_iter<char> __do_vformat_to<char, 1>(_Sink_iter<char>, string_view, format_context&);
extern template _Sink_iter<wchar_t> __do_vformat_to<wchar_t, 1>(_Sink_iter<wchar_t>, wstring_view, wformat_context&);
}  // namespace std::__format
// NOLINTEND(bugprone-std-namespace-modification, bugprone-reserved-identifier)
#endif
