#include "base/memory.h"
#include "profile/function_name.h"
#include "tests/support/unit.h"

#include <stdlib.h>

TEST(symbols_become_short_names)
{
    static const struct {
        const char *symbol, *name;
    } rows[] = {
        {"main", "main"},
        {"upload.part.0", "upload"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"_ZL6uploadPcm.cold", "upload"},
        {"_ZN3app6BufferIcEC2Em", "app::Buffer::Buffer"},
        {"_ZNK3app6BufferISt4pairIiiEE4sizeEv", "app::Buffer::size"},
        {"_Z4sendIfESt6vectorIT_SaIS1_EEPKS1_", "send"},
        {"_ZN12_GLOBAL__N_14loadB5cxx11Ev", "load"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda#1}::operator()"},
        {"_ZN6MatrixlsEi", "Matrix::operator<<"},
        {"_ZN6MatrixnwEm", "Matrix::operator new"},
        {"_Znot mangled", "_Znot mangled"},
    };
    FOR_EACH (row, rows, COUNT_OF(rows)) {
        char *name = function_name(row->symbol);
        assert_string_equal(name, row->name);
        free(name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(symbols_become_short_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
