/* Counts the bright objects in each PNG of a folder, with one process for each GPU.
 *     mpicc count_objects.c $(pkg-config --cflags --libs keel) -o count_objects
 *     mpirun -n 8 ./count_objects FOLDER
 * Every machine must see the folder. */
#include <dirent.h>
#include <keel.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FAILED = -1 };

static void stop(const char *why) {
    fprintf(stderr, "count_objects: %s\n", why);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* The ranks on one machine share its GPUs out in turn. KEEL_DEVICE, if set, wins. */
static keel_client open_own_device(void) {
    MPI_Comm machine;
    int local_rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);

    const char *setting;
    int32_t devices = 0;
    char own[32];
    if (keel_setting_get("device", &setting) || (!strcmp(setting, "auto") && keel_device_count(&devices))) stop(keel_last_error());
    const int gpus = devices - 1; /* the last device is cpu */
    if (gpus > 0) snprintf(own, sizeof own, "cuda:%d", local_rank % gpus);

    keel_client gpu = 0;
    if (keel_open(&(keel_open_options){.size = sizeof(keel_open_options), .device = gpus > 0 ? own : NULL}, &gpu)) stop(keel_last_error());
    return gpu;
}

static int32_t count_objects(keel_client gpu, const char *path) {
    keel_array picture, smooth, bright;
    keel_array_info info = {.size = sizeof info};
    keel_components found;
    int32_t count = FAILED;
    const keel_host_array answer = keel_host(&count, KEEL_I32, 0, NULL);
    uint64_t mark = 0;
    const int failed = keel_mark(gpu, &mark) || keel_array_load(gpu, path, &picture) || keel_array_describe(picture, &info) ||
                       (info.rank == 3 && keel_image_convert_color(gpu, picture, info.shape[2] == 4 ? KEEL_COLOR_RGBA : KEEL_COLOR_RGB,
                                                                   KEEL_COLOR_GRAY, 0, &picture)) ||
                       keel_image_median(gpu, picture, 5, NULL, 0, &smooth) ||
                       keel_image_threshold_otsu(gpu, smooth, NULL, 0, &bright) || keel_image_components(gpu, bright, NULL, NULL, &found) ||
                       keel_download(gpu, found.count, &answer);
    if (failed) fprintf(stderr, "%s: %s\n", path, keel_last_error());
    keel_release_to_mark(gpu, mark);
    return failed ? FAILED : count;
}

static int is_png(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return extension && !strcasecmp(extension, ".png");
}

int main(int argc, char **argv) {
    int rank, ranks, failures = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    struct dirent **files = NULL;
    const int total = argc == 2 ? scandir(argv[1], &files, is_png, alphasort) : -1;
    if (total < 0) stop("give a folder of PNG files that can be read");

    const keel_client gpu = open_own_device();
    keel_device_info device = {.size = sizeof device};
    if (keel_client_device(gpu, &device)) stop(keel_last_error());
    fprintf(stderr, "rank %d is on %s\n", rank, device.id);

    /* Each rank fills in its own files and leaves zeros for the rest, so a sum joins them. */
    int *own = calloc(2 * total + 1, sizeof *own), *all = own + total;
    if (!own) stop("out of memory");
    for (int index = rank; index < total; index += ranks) {
        char path[8192];
        snprintf(path, sizeof path, "%s/%s", argv[1], files[index]->d_name);
        own[index] = count_objects(gpu, path);
    }
    MPI_Reduce(own, all, total, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    for (int index = 0; index < total; index++) {
        if (rank == 0 && all[index] == FAILED) failures++;
        else if (rank == 0) printf("%s %d\n", files[index]->d_name, all[index]);
        free(files[index]);
    }
    free(files), free(own);
    keel_close(gpu);
    MPI_Finalize();
    return failures > 0;
}
