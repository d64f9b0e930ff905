// Stands between a rank and MPI, through LD_PRELOAD and MPI's profiling interface.
// It aborts a rank that hands MPI a buffer that is not from MPI_Alloc_mem, frees
// such memory, or transfers from another thread than the one that started MPI.
//
// RANKFOLD_SHIM_FLIP=RANK:K:BIT  flips that bit, modulo the message's length, of the
//                                K-th message that the rank sends, counted from 1
// RANKFOLD_SHIM_LOG=FILE         gets a line for the flip, and each rank's counts at
//                                MPI_Finalize
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { most_regions = 1024 };
static struct { const char *start, *end; } regions[most_regions];
static int region_count, rank, funneled, flip_rank = -1;
static long sent, received, unfinished, allocated, flip_message, flip_bit;
static pthread_t main_thread;

static void refuse(const char *what) {
	fprintf(stderr, "mpi_shim: rank %d %s\n", rank, what);
	_Exit(99);
}

static void note(const char *line) {
	const char *path = getenv("RANKFOLD_SHIM_LOG");
	FILE *log = path ? fopen(path, "a") : NULL;
	if (!log) return;
	fprintf(log, "%s\n", line);
	fclose(log);
}

static void check(const void *buffer, int count, MPI_Datatype type) {
	if (!pthread_equal(pthread_self(), main_thread)) refuse("calls MPI from a second thread");
	int size;
	PMPI_Type_size(type, &size);
	const char *start = buffer, *end = start + (long)count * size;
	for (int i = 0; i < region_count; i++)
		if (regions[i].start <= start && end <= regions[i].end) return;
	refuse("uses a buffer that is not from MPI_Alloc_mem");
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
	main_thread = pthread_self();
	funneled = required == MPI_THREAD_FUNNELED;
	const char *flip = getenv("RANKFOLD_SHIM_FLIP");
	if (flip && sscanf(flip, "%d:%ld:%ld", &flip_rank, &flip_message, &flip_bit) != 3)
		refuse("needs RANKFOLD_SHIM_FLIP as RANK:K:BIT");
	int code = PMPI_Init_thread(argc, argv, required, provided);
	PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
	return code;
}

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *result) {
	if (region_count == most_regions) refuse("allocates without bound");
	int code = PMPI_Alloc_mem(size, info, result);
	if (code != MPI_SUCCESS) return code;
	regions[region_count].start = *(char **)result;
	regions[region_count].end = *(char **)result + size;
	region_count++;
	allocated += size;
	return code;
}

int MPI_Free_mem(void *memory) {
	refuse("frees a buffer before the job's end");
	return PMPI_Free_mem(memory);
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *request) {
	check(buffer, count, type);
	sent++;
	unfinished++;
	if (rank == flip_rank && sent == flip_message) {
		((char *)buffer)[flip_bit / 8 % count] ^= 1 << flip_bit % 8;
		note("flipped");
	}
	return PMPI_Isend(buffer, count, type, to, tag, comm, request);
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request *request) {
	check(buffer, count, type);
	received++;
	unfinished++;
	return PMPI_Irecv(buffer, count, type, from, tag, comm, request);
}

int MPI_Iallreduce(const void *own, void *all, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request *request) {
	check(own, count, type);
	check(all, count, type);
	unfinished++;
	return PMPI_Iallreduce(own, all, count, type, op, comm, request);
}

int MPI_Test(MPI_Request *request, int *done, MPI_Status *status) {
	int code = PMPI_Test(request, done, status);
	if (*done) unfinished--;
	return code;
}

int MPI_Finalize(void) {
	char line[200];
	snprintf(line, sizeof line, "sent %ld received %ld unfinished %ld allocated %ld funneled %d", sent, received,
	         unfinished, allocated, funneled);
	note(line);
	return PMPI_Finalize();
}
