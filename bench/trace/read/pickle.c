#include "trace/read/pickle.h"

#include "base/memory.h"

#include <math.h>

/* What follows an opcode starts with a little-endian number of `width` bytes. */
enum operand { IGNORED, UNSIGNED, SIGNED, INDEX, LENGTH_OF_NUMBER, LENGTH_OF_TEXT, LENGTH };

enum effect { UNKNOWN, RUNS_CODE, NO_EFFECT, STEP };

/* The opcodes under the names that Python's pickletools gives them. */
static const struct opcode {
    const char *name;
    enum effect effect;
    enum pickle_verb verb;
    int count;
    enum operand operand;
    size_t width;
} opcodes[256] = {
    [0x80] = {"PROTO", NO_EFFECT, .width = 1},
    [0x95] = {"FRAME", NO_EFFECT, .width = 8},
    ['.'] = {"STOP", STEP, PICKLE_STOP},
    ['('] = {"MARK", STEP, PICKLE_MARK},

    ['K'] = {"BININT1", STEP, PICKLE_NUMBER, 0, UNSIGNED, 1},
    ['M'] = {"BININT2", STEP, PICKLE_NUMBER, 0, UNSIGNED, 2},
    ['J'] = {"BININT", STEP, PICKLE_NUMBER, 0, SIGNED, 4},
    [0x8A] = {"LONG1", STEP, PICKLE_NUMBER, 0, LENGTH_OF_NUMBER, 1},
    [0x8B] = {"LONG4", STEP, PICKLE_NUMBER, 0, LENGTH_OF_NUMBER, 4},
    [0x8C] = {"SHORT_BINUNICODE", STEP, PICKLE_TEXT, 0, LENGTH_OF_TEXT, 1},
    ['X'] = {"BINUNICODE", STEP, PICKLE_TEXT, 0, LENGTH_OF_TEXT, 4},
    [0x8D] = {"BINUNICODE8", STEP, PICKLE_TEXT, 0, LENGTH_OF_TEXT, 8},

    ['N'] = {"NONE", STEP, PICKLE_OTHER},
    [0x88] = {"NEWTRUE", STEP, PICKLE_OTHER},
    [0x89] = {"NEWFALSE", STEP, PICKLE_OTHER},
    ['G'] = {"BINFLOAT", STEP, PICKLE_OTHER, .width = 8},
    ['C'] = {"SHORT_BINBYTES", STEP, PICKLE_OTHER, 0, LENGTH, 1},
    ['B'] = {"BINBYTES", STEP, PICKLE_OTHER, 0, LENGTH, 4},
    [0x8E] = {"BINBYTES8", STEP, PICKLE_OTHER, 0, LENGTH, 8},
    [0x96] = {"BYTEARRAY8", STEP, PICKLE_OTHER, 0, LENGTH, 8},
    [')'] = {"EMPTY_TUPLE", STEP, PICKLE_OTHER},
    [0x85] = {"TUPLE1", STEP, PICKLE_OTHER, 1},
    [0x86] = {"TUPLE2", STEP, PICKLE_OTHER, 2},
    [0x87] = {"TUPLE3", STEP, PICKLE_OTHER, 3},
    ['t'] = {"TUPLE", STEP, PICKLE_OTHER, PICKLE_TO_MARK},
    [0x8F] = {"EMPTY_SET", STEP, PICKLE_OTHER},
    [0x91] = {"FROZENSET", STEP, PICKLE_OTHER, PICKLE_TO_MARK},

    [']'] = {"EMPTY_LIST", STEP, PICKLE_LIST},
    ['a'] = {"APPEND", STEP, PICKLE_APPEND, 1},
    ['e'] = {"APPENDS", STEP, PICKLE_APPEND, PICKLE_TO_MARK},
    [0x90] = {"ADDITEMS", STEP, PICKLE_APPEND, PICKLE_TO_MARK},
    ['}'] = {"EMPTY_DICT", STEP, PICKLE_DICT},
    ['s'] = {"SETITEM", STEP, PICKLE_SET_ITEMS, 2},
    ['u'] = {"SETITEMS", STEP, PICKLE_SET_ITEMS, PICKLE_TO_MARK},

    [0x94] = {"MEMOIZE", STEP, PICKLE_REMEMBER},
    ['q'] = {"BINPUT", STEP, PICKLE_REMEMBER, 0, INDEX, 1},
    ['r'] = {"LONG_BINPUT", STEP, PICKLE_REMEMBER, 0, INDEX, 4},
    ['h'] = {"BINGET", STEP, PICKLE_RECALL, 0, INDEX, 1},
    ['j'] = {"LONG_BINGET", STEP, PICKLE_RECALL, 0, INDEX, 4},

    ['c'] = {"GLOBAL", RUNS_CODE},
    [0x93] = {"STACK_GLOBAL", RUNS_CODE},
    ['R'] = {"REDUCE", RUNS_CODE},
    ['b'] = {"BUILD", RUNS_CODE},
    ['i'] = {"INST", RUNS_CODE},
    ['o'] = {"OBJ", RUNS_CODE},
    [0x81] = {"NEWOBJ", RUNS_CODE},
    [0x92] = {"NEWOBJ_EX", RUNS_CODE},
    [0x82] = {"EXT1", RUNS_CODE},
    [0x83] = {"EXT2", RUNS_CODE},
    [0x84] = {"EXT4", RUNS_CODE},
    ['P'] = {"PERSID", RUNS_CODE},
    ['Q'] = {"BINPERSID", RUNS_CODE},
};

static bool take(struct pickle *pickle, void *bytes, size_t count)
{
    pickle->offset += count;
    return source_take(pickle->source, bytes, count);
}

static bool take_number(struct pickle *pickle, size_t width, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < width; i++, pickle->offset++, pickle->source->at++) {
        const int byte = source_peek(pickle->source);
        if (byte == EOF)
            return false;
        *number |= (uint64_t)byte << 8 * i;
    }
    return true;
}

static double with_sign(uint64_t bits, size_t width)
{
    const bool negative = width > 0 && bits >> (8 * width - 1);
    return (double)bits - (negative ? ldexp(1, 8 * (int)width) : 0);
}

static bool take_operand(struct pickle *pickle, const struct opcode *opcode,
                         struct pickle_step *step)
{
    uint64_t first, bits;
    if (!take_number(pickle, opcode->width, &first))
        return false;
    switch (opcode->operand) {
    case IGNORED:
        return true;
    case UNSIGNED:
    case SIGNED:
        step->number = opcode->operand == SIGNED ? with_sign(first, opcode->width) : (double)first;
        return true;
    case INDEX:
        step->index = first;
        return true;
    case LENGTH_OF_NUMBER:
        step->number = INFINITY;
        if (first > sizeof bits)
            break;
        if (!take_number(pickle, first, &bits))
            return false;
        step->number = with_sign(bits, first);
        return true;
    case LENGTH_OF_TEXT:
        bits = size_min(first, sizeof pickle->text - 1);
        pickle->text[bits] = '\0';
        return take(pickle, pickle->text, bits) && take(pickle, NULL, first - bits);
    case LENGTH:
        break;
    }
    return take(pickle, NULL, first);
}

bool pickle_next(struct pickle *pickle, struct pickle_step *step, struct error *error)
{
    for (uint64_t byte; take_number(pickle, 1, &byte);) {
        const struct opcode *opcode = &opcodes[byte];
        if (opcode->effect == RUNS_CODE)
            return error_set(error,
                             "the pickle would import or call code (opcode %s), and only plain "
                             "data is read",
                             opcode->name);
        if (opcode->effect == UNKNOWN)
            return error_set(error, "the pickle is damaged: 0x%02X is not an opcode for plain data",
                             (unsigned)byte);
        *step = (struct pickle_step){opcode->verb, opcode->count, PICKLE_NEXT_INDEX};
        if (!take_operand(pickle, opcode, step))
            break;
        if (opcode->effect == STEP)
            return true;
    }
    return error_set(error, "the pickle is cut short");
}
