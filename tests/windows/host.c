/* A host that knows Keel only through plugin.dll. Usage: host reload|live|working|lingering */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), (void)TerminateProcess(GetCurrentProcess(), 1)))
#define FIND(module, name) ((void *)GetProcAddress(GetModuleHandleA(module), name))

static int (*work)(int), (*finish)(void);

static HMODULE load(void) {
    HMODULE plugin = LoadLibraryA("plugin.dll");
    REQUIRE(plugin);
    work = FIND("plugin.dll", "work"), finish = FIND("plugin.dll", "finish");
    return plugin;
}

static uint64_t counter(const char *name) {
    int (*read)(const char *, uint64_t *) = FIND("keel.dll", "keel_counter");
    uint64_t value;
    REQUIRE(read && read(name, &value) == 0);
    return value;
}

static void reload(void) {
    REQUIRE(!GetModuleHandleA("keel.dll"));
    FreeLibrary(load());
    REQUIRE(GetModuleHandleA("keel.dll") && !GetModuleHandleA("nvcuda.dll"));
    for (int turn = 1; turn <= 100; turn++) {
        HMODULE plugin = load();
        REQUIRE(work(turn) == 0 && finish() == 0);
        FreeLibrary(plugin);
        REQUIRE(!GetModuleHandleA("plugin.dll") && counter("handles") == 0 && counter("device_bytes") == 0);
    }
    printf("%d contexts", (int)counter("contexts_created"));
    for (int naps = 0; counter("contexts_live") + counter("threads") + counter("staging_bytes") > 0; naps++) REQUIRE(naps < 1000), Sleep(10);
}

static DWORD WINAPI keep_working(void *unused) {
    for (int turn = 1;; turn++) REQUIRE(work(turn) == 0);
    return (void)unused, 0;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    if (!strcmp(argv[1], "reload")) return reload(), 0;
    load();
    REQUIRE(work(1) == 0);
    if (!strcmp(argv[1], "lingering")) REQUIRE(finish() == 0);
    else if (!strcmp(argv[1], "working")) REQUIRE(CreateThread(NULL, 0, keep_working, NULL, 0, NULL)), Sleep(50);
    else REQUIRE(!strcmp(argv[1], "live"));
    return 0;
}
