package cluster

// The calls that gompi lacks: a start with MPI_THREAD_FUNNELED, MPI's own memory,
// and non-blocking transfers, with their error codes.

/*
#cgo linux CFLAGS: -I/usr/lib/x86_64-linux-gnu/openmpi/include -I/usr/lib/aarch64-linux-gnu/openmpi/include
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

// MPICH, UCX and PSM install handlers of their own. Those for the signals that stop
// a job crash a Go program, and those for faults turn a panic into a crash.
static const int go_signals[] = {
	SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGSEGV, SIGBUS, SIGFPE, SIGILL,
};
enum { go_signal_count = sizeof go_signals / sizeof *go_signals };

static int start(void) {
	struct sigaction handlers[go_signal_count];
	stack_t signal_stack;
	for (int i = 0; i < go_signal_count; i++) sigaction(go_signals[i], NULL, &handlers[i]);
	sigaltstack(NULL, &signal_stack);
	int level;
	int code = MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
	sigaltstack(&signal_stack, NULL);
	for (int i = 0; i < go_signal_count; i++) sigaction(go_signals[i], &handlers[i], NULL);
	if (code != MPI_SUCCESS) return code;
	// Since MPI 4, a call without a communicator reports to MPI_COMM_SELF.
	MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
	return MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
}

static int allocate(MPI_Aint size, void **memory) { return MPI_Alloc_mem(size, MPI_INFO_NULL, memory); }

static int start_transfer(bool sending, void *data, int size, int peer, int tag, MPI_Request *request) {
	if (sending) return MPI_Isend(data, size, MPI_BYTE, peer, tag, MPI_COMM_WORLD, request);
	return MPI_Irecv(data, size, MPI_BYTE, peer, tag, MPI_COMM_WORLD, request);
}

static int start_sum(int64_t *pair, MPI_Request *request) {
	return MPI_Iallreduce(&pair[0], &pair[1], 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD, request);
}

static int test(MPI_Request *request, int *done) { return MPI_Test(request, done, MPI_STATUS_IGNORE); }
*/
import "C"

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// Library names the MPI that this program runs with.
func Library() string {
	var text [C.MPI_MAX_LIBRARY_VERSION_STRING]C.char
	var length C.int
	C.MPI_Get_library_version(&text[0], &length)
	name := C.GoString(&text[0])
	if end := strings.IndexAny(name, ",\n"); end >= 0 {
		name = name[:end]
	}
	return strings.Join(strings.Fields(strings.Replace(name, "Version:", "", 1)), " ")
}

func initFunneled() error { return mpiError(C.start()) }

// allocate returns memory that MPI may register with a network card. It is never freed.
func allocate[T byte | int64](count int) ([]T, error) {
	var memory unsafe.Pointer
	if err := mpiError(C.allocate(C.MPI_Aint(count)*C.MPI_Aint(unsafe.Sizeof(T(0))), &memory)); err != nil {
		return nil, err
	}
	return unsafe.Slice((*T)(memory), count), nil
}

// request is a transfer under way.
type request struct{ handle C.MPI_Request }

func startTransfer(sending bool, data []byte, peer, tag int) (*request, error) {
	r, address := new(request), unsafe.Pointer(unsafe.SliceData(data))
	code := C.start_transfer(C.bool(sending), address, C.int(len(data)), C.int(peer), C.int(tag), &r.handle)
	return r, mpiError(code)
}

// startSum puts the sum of all ranks' pair[0] in pair[1].
func startSum(pair []int64) (*request, error) {
	r := new(request)
	return r, mpiError(C.start_sum((*C.int64_t)(&pair[0]), &r.handle))
}

func (r *request) finished() (bool, error) {
	var done C.int
	err := mpiError(C.test(&r.handle, &done))
	return done != 0 || err != nil, err
}

func mpiError(code C.int) error {
	if code == C.MPI_SUCCESS {
		return nil
	}
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var length C.int
	C.MPI_Error_string(code, &text[0], &length)
	return fmt.Errorf("%w: %w", errTransport, fault.New(fault.Retry, "%s", C.GoString(&text[0])))
}
