#include "trace/stacks.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A template's name can run to pages, and only its start is ever shown. */
enum { MOST_TEXT_BYTES = 1024 };

struct frame_key {
    uint32_t kind, function, file, module, line;
};

uint32_t stacks_add_text(struct stacks *stacks, const char *text)
{
    return text && *text ? numbering_add(&stacks->texts, text, strnlen(text, MOST_TEXT_BYTES)) : 0;
}

const char *stacks_text(const struct stacks *stacks, uint32_t text)
{
    return text ? numbering_key(&stacks->texts, text) : "";
}

uint32_t stacks_add_frame(struct stacks *stacks, struct stack_frame frame)
{
    struct frame_key key = {frame.kind, .line = frame.line};
    key.function = stacks_add_text(stacks, frame.function);
    key.file = stacks_add_text(stacks, frame.file);
    key.module = stacks_add_text(stacks, frame.module);
    return numbering_add(&stacks->frames, &key, sizeof key);
}

/* The name of an overload starts with a capital, but for those of `to`. */
uint32_t stacks_add_aten(struct stacks *stacks, const char *function)
{
    const char *name = text_after(function, "at::_ops::");
    if (!name)
        return 0;
    const bool is_to = text_after(name, "to_dtype") || text_after(name, "to_device") ||
                       text_after(name, "to_other");
    size_t length = is_to ? strlen("to") : strcspn(name, ":(");
    for (size_t i = 1; i + 1 < length; i++)
        if (name[i] == '_' && isupper((unsigned char)name[i + 1]))
            length = i;
    char *text = text_format("aten::%.*s", (int)length, name);
    const uint32_t frame = stacks_add_frame(stacks, (struct stack_frame){FRAME_OPERATOR, text});
    free(text);
    return frame;
}

struct stack_frame stacks_frame(const struct stacks *stacks, uint32_t frame)
{
    const struct frame_key *key = numbering_key(&stacks->frames, frame);
    return (struct stack_frame){key->kind, stacks_text(stacks, key->function),
                                stacks_text(stacks, key->file), stacks_text(stacks, key->module),
                                key->line};
}

uint32_t stacks_push(struct stacks *stacks, uint32_t outer, uint32_t frame)
{
    const struct stack_node node = {outer, frame};
    return numbering_add(&stacks->nodes, &node, sizeof node);
}

struct stack_node stacks_node(const struct stacks *stacks, uint32_t stack)
{
    return *(const struct stack_node *)numbering_key(&stacks->nodes, stack);
}

void stacks_free(struct stacks *stacks)
{
    numbering_free(&stacks->texts);
    numbering_free(&stacks->frames);
    numbering_free(&stacks->nodes);
}
