#include "extern_format.hpp"

// Relief formats no wide strings, so only the char specialization is defined.
#ifdef RELIEF_EXTERN_FORMAT
template std::__format::_Sink_iter<char> std::__format::__do_vformat_to<char, 1>(_Sink_iter<char>, string_view,
                                                                                 format_context&);
#endif
