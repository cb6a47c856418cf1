/* Modules and launches. A launch runs nothing, and is kept for the test to look at. */
#include "standin.h"
#include <elf.h>
#include <stdlib.h>
#include <string.h>

static Launch last_launch;
static Object *last_module;

/* Gives each variable of a cubin its memory. */
static void load_variables(Object *module, const char *code) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)code;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(code + header->e_shoff);
    for (int section = 0; section < header->e_shnum; section++) {
        if (sections[section].sh_type != SHT_SYMTAB) continue;
        const Elf64_Shdr *names = &sections[sections[section].sh_link];
        const Elf64_Sym *symbols = (const Elf64_Sym *)(code + sections[section].sh_offset);
        module->start = memcpy(malloc(names->sh_size), code + names->sh_offset, names->sh_size);
        for (size_t index = 0; index < sections[section].sh_size / sizeof *symbols; index++) {
            const size_t bytes = symbols[index].st_size;
            if (ELF64_ST_TYPE(symbols[index].st_info) == STT_FUNC || bytes == 0) continue;
            Object *made = create(VARIABLE);
            made->start = memset(aligned_alloc(256, (bytes + 255) / 256 * 256), 0, bytes), made->bytes = bytes;
            made->owner = module, made->name = module->start + symbols[index].st_name;
        }
    }
}

static Object *variable(const Object *module, const char *name) {
    FOR_EACH(object, VARIABLE)
        if (object->owner == module && (!name || !strcmp(object->name, name))) return object;
    return NULL;
}

API int cuModuleLoadDataEx(Object **module, const char *code, unsigned count, int *options, void **values) {
    ENTER_CONTEXT;
    (void)count, (void)options, (void)values;
    enum { INVALID_PTX = 218 };
    for (const char *letter = code; strstr(code, ".version") && *letter; letter++)
        if (*letter & 0x80) return INVALID_PTX;
    /* As Jetson has it for another GPU's cubin, and a driver for the PTX of a later toolkit. */
    const char *version = strstr(code, "\n.version ");
    if (!memcmp(code, ELFMAG, SELFMAG) && setting("STANDIN_REFUSES_CUBINS", 0)) return NO_BINARY_FOR_GPU;
    if (version && 10 * atoi(version + 10) + atoi(strchr(version + 10, '.') + 1) > setting("STANDIN_NEWEST_PTX", 999)) return UNSUPPORTED_PTX_VERSION;
    *module = create(MODULE), (*module)->checksum = checksum(code);
    if (!memcmp(code, ELFMAG, SELFMAG)) load_variables(*module, code);
    return 0;
}

API int cuModuleUnload(Object *module) {
    ENTER_CONTEXT;
    REQUIRE(module, MODULE);
    for (Object *each; (each = variable(module, NULL));) destroy(each);
    return destroy(module), finish_all(), 0; /* the real driver waits for the whole GPU here */
}

API int cuModuleGetGlobal_v2(char **address, size_t *bytes, Object *module, const char *name) {
    ENTER_CONTEXT;
    REQUIRE(module, MODULE);
    const Object *found = variable(module, name);
    return found ? (*address = found->start, *bytes = found->bytes, 0) : NOT_FOUND;
}

/* A function's handle is its module's. */
API int cuModuleGetFunction(Object **function, Object *module, const char *name) {
    ENTER_CONTEXT;
    REQUIRE(module, MODULE);
    free(module->kernel), module->kernel = strdup(name);
    return *function = module, 0;
}

API int cuFuncGetAttribute(int *value, int attribute, Object *function) {
    ENTER_CONTEXT;
    REQUIRE(function, MODULE);
    return *value = attribute == 0 ? 1024 : 0, 0;
}

API int cuFuncSetAttribute(Object *function, int attribute, int value) {
    ENTER_CONTEXT;
    (void)attribute, (void)value;
    REQUIRE(function, MODULE);
    return 0;
}

API int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Object *function, int threads, size_t shared_bytes) {
    ENTER_CONTEXT;
    REQUIRE(function, MODULE);
    const int by_threads = 2048 / threads, by_memory = (int)(228 * 1024 / (shared_bytes + 1024));
    return *blocks = by_threads < by_memory ? by_threads : by_memory, 0;
}

API int cuLaunchKernel(Object *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                       unsigned shared_bytes, Object *stream, void **parameters, void **extra) {
    ENTER_CONTEXT;
    (void)parameters;
    REQUIRE(function, MODULE);
    REQUIRE(stream, STREAM);
    const size_t bytes = extra ? *(size_t *)extra[3] : 0;
    if (bytes > sizeof last_launch.arguments) return INVALID_VALUE;
    memcpy(&last_launch, (uint32_t[]){gx, gy, gz, bx, by, bz, shared_bytes, (uint32_t)bytes}, 8 * sizeof(uint32_t));
    if (bytes) memcpy(last_launch.arguments, extra[1], bytes);
    log_launch(function, &last_launch);
    return last_module = function, is_too_long(&last_launch) ? enqueue_timeout(stream) : 0;
}

API const void *standin_last_launch(void) { return &last_launch; }

/* A variable of the module that was launched last. */
API const void *standin_variable(const char *name) {
    const Object *found = variable(last_module, name);
    return found ? found->start : NULL;
}
