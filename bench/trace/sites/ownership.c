#include "trace/sites/ownership.h"

#include "base/text.h"

#include <ctype.h>

/* Each list is of words with a space after each. */
static bool any_word(const char *words, const char *text,
                     bool (*fits)(const char *text, const char *word, size_t length))
{
    for (size_t length; *words; words += length + 1) {
        length = strcspn(words, " ");
        if (fits(text, words, length))
            return true;
    }
    return false;
}

static bool starts_with(const char *text, const char *word, size_t length)
{
    return strncmp(text, word, length) == 0;
}

static bool holds(const char *text, const char *word, size_t length)
{
    return memmem(text, strlen(text), word, length) != NULL;
}

static bool is_in_package(const char *path, const char *word, size_t length)
{
    return starts_with(path, word, length) && path[length] && strchr("/\\", path[length]);
}

static bool is_module(const char *path, const char *word, size_t length)
{
    return starts_with(path, word, length) && text_equal(path + length, ".py");
}

/* The path from the installed package on, or null if it is in none. */
static const char *within_packages(const char *path)
{
    const char *folder = strstr(path, "site-packages");
    folder = folder ? folder : strstr(path, "dist-packages");
    return folder && folder[13] ? folder + 14 : NULL;
}

static const char frameworks[] = "torch functorch triton cupy cupy_backends cupyx jax jaxlib "
                                 "jax_plugins numba numba_cuda numpy tensorflow cuda nvidia rmm "
                                 "pycuda gpucopy ";

/* PyTorch's profiler cuts the folders of sys.path from a file's name. What is left of a package or
 * of the standard library looks like the user's own file, so those that call into PyTorch, or that
 * it calls, are known by name. */
static enum ownership of_python(const char *path)
{
    const char *installed = within_packages(path);
    if (text_equal(path, "<string>") || (strstr(path, "/bin/") && !strchr(basename(path), '.')))
        return OWNED_BY_LAUNCHER;
    if (*path == '<')
        return any_word("<frozen <built-in <eval_with_key ", path, starts_with) ? OWNED_BY_PLATFORM
                                                                                : OWNED_BY_USER;
    if (any_word(frameworks, installed ? installed : path, is_in_package) ||
        strstr(path, "torchinductor_"))
        return OWNED_BY_PLATFORM;
    if (installed)
        return OWNED_BY_PACKAGE;
    if (any_word("/lib/python3 /lib64/python3 \\Lib\\ ", path, holds) ||
        any_word("asyncio collections concurrent importlib json logging multiprocessing unittest ",
                 path, is_in_package) ||
        any_word("_collections_abc contextlib copy dataclasses functools pickle runpy threading "
                 "typing ",
                 path, is_module))
        return OWNED_BY_PLATFORM;
    return any_word("accelerate apex bitsandbytes datasets deepspeed diffusers einops flash_attn "
                    "flashinfer IPython ipykernel lightning lightning_fabric lightning_utilities "
                    "megatron peft pytorch_lightning ray safetensors sglang timm torch_geometric "
                    "torchaudio torchmetrics torchrec torchtitan torchvision tqdm "
                    "transformer_engine transformers trl vllm xformers ",
                    path, is_in_package)
               ? OWNED_BY_PACKAGE
               : OWNED_BY_USER;
}

/* A template's name may follow its return type: "void std::vector<...>::resize(...)". */
static bool is_platform_function(const char *name)
{
    const char *start = name;
    for (const char *at = name; *at && !strchr("<(", *at); at++)
        start = *at == ' ' ? at + 1 : start;
    const char *after = text_after(start, "cuda") ? start + 4 : text_after(start, "cu");
    return (after && isupper((unsigned char)*after)) || text_equal(start, "_start") ||
           any_word("std:: __gnu_cxx:: thrust:: cub:: cuda:: cudart:: rmm:: at:: c10:: torch:: "
                    "__cuda libcudart_static __device_stub __libc gpucopy_ _Py PyEval PyObject ",
                    start, starts_with);
}

static enum ownership of_native(struct stack_frame frame)
{
    const char *installed = within_packages(frame.module);
    if (is_platform_function(frame.function) ||
        any_word("/usr/include/ /include/c++/ /include/cuda /include/cccl/ /include/crt/ "
                 "/include/thrust/ /include/cub/ cudafe1.stub ",
                 frame.file, holds) ||
        any_word("libcuda. libcudart libcupti libcublas libcudnn libcufft libcurand libcusolver "
                 "libcusparse libnccl libnv libToolsInjection libgpucopy libtorch libc10 libc.so "
                 "libc- libstdc++ libpthread libgomp libffi ld-linux libpython python ",
                 basename(frame.module), starts_with) ||
        (installed && any_word(frameworks, installed, is_in_package)))
        return OWNED_BY_PLATFORM;
    if (installed)
        return OWNED_BY_PACKAGE;
    return any_word("/usr/lib/ /usr/lib64/ /lib/ /lib64/ ", frame.module, starts_with) ||
                   strstr(frame.module, "/lib-dynload/")
               ? OWNED_BY_PLATFORM
               : OWNED_BY_USER;
}

enum ownership ownership_of(struct stack_frame frame)
{
    if (!*frame.function && !*frame.file)
        return OWNED_BY_PLATFORM;
    return frame.kind == FRAME_PYTHON ? of_python(frame.file) : of_native(frame);
}

bool ownership_is_pytorch(struct stack_frame frame)
{
    const char *installed = within_packages(frame.file);
    return text_after(frame.function, "aten::") ||
           any_word("torch ", installed ? installed : frame.file, is_in_package) ||
           any_word("libtorch libc10 ", basename(frame.module), starts_with);
}
