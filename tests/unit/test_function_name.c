#include "base/memory.h"
#include "profile/function_name.h"
#include "tests/support/unit.h"
#include "trace/stacks.h"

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

TEST(overloads_become_their_operator)
{
    static const struct {
        const char *function, *name;
    } rows[] = {
        {"at::_ops::item::call", "aten::item"},
        {"at::_ops::add__Tensor::call(at::Tensor&)", "aten::add_"},
        {"at::_ops::to_dtype_layout::call", "aten::to"},
        {"at::_ops::to_sparse::call", "aten::to_sparse"},
    };
    struct stacks stacks = {0};
    FOR_EACH (row, rows, COUNT_OF(rows))
        assert_string_equal(stacks_frame(&stacks, stacks_add_aten(&stacks, row->function)).function,
                            row->name);
    assert_int_equal(stacks_add_aten(&stacks, "at::native::item"), 0);
    stacks_free(&stacks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(symbols_become_short_names),
                                       cmocka_unit_test(overloads_become_their_operator)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
