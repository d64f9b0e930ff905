package disk

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestLockIsOfTheKindThatFileServersShare(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	held, err := Lock(path)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 { // closing the refused file must not drop the lock
		if _, err := Lock(path); !errors.Is(err, ErrLocked) {
			t.Fatalf("a second lock gave %v", err)
		}
	}
	other, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	found := unix.Flock_t{Type: unix.F_RDLCK}
	if err := unix.FcntlFlock(other.Fd(), unix.F_GETLK, &found); err != nil || found.Type != unix.F_WRLCK {
		t.Errorf("fcntl sees no lock: %+v, %v", found, err)
	}
	held.Close()
	if held, err = Lock(path); err != nil {
		t.Fatalf("after Close: %v", err)
	}
	held.Close()
}
