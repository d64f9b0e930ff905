package cluster

// The calls that gompi lacks: non-blocking transfers, with their error codes.

/*
#cgo linux CFLAGS: -I/usr/lib/x86_64-linux-gnu/openmpi/include -I/usr/lib/aarch64-linux-gnu/openmpi/include
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>

static const int stop_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
enum { stop_signal_count = sizeof stop_signals / sizeof *stop_signals };
static struct sigaction handlers[stop_signal_count];

static void keep_handlers(void) {
	for (int i = 0; i < stop_signal_count; i++) sigaction(stop_signals[i], NULL, &handlers[i]);
}

static void restore_handlers(void) {
	for (int i = 0; i < stop_signal_count; i++) sigaction(stop_signals[i], &handlers[i], NULL);
}

static int return_errors(void) { return MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN); }

static int start_transfer(bool sending, void *data, int size, int peer, int tag, MPI_Request *request) {
	if (sending) return MPI_Isend(data, size, MPI_BYTE, peer, tag, MPI_COMM_WORLD, request);
	return MPI_Irecv(data, size, MPI_BYTE, peer, tag, MPI_COMM_WORLD, request);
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

// keepingSignals undoes what start does to the signals that stop a job. MPICH and
// UCX install handlers of their own, which crash a Go program.
func keepingSignals(start func()) {
	C.keep_handlers()
	defer C.restore_handlers()
	start()
}

// request is a transfer under way.
type request struct{ handle C.MPI_Request }

func returnErrors() error { return mpiError(C.return_errors()) }

func startTransfer(sending bool, data []byte, peer int, tag Tag) (*request, error) {
	r, address := new(request), unsafe.Pointer(unsafe.SliceData(data))
	return r, mpiError(C.start_transfer(C.bool(sending), address, C.int(len(data)), C.int(peer), C.int(tag), &r.handle))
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
