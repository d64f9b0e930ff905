package disk

import (
	"errors"
	"os"
	"syscall"
)

// ErrLocked says that another open file holds the lock.
var ErrLocked = errors.New("it is locked")

// Lock opens or makes the file at path, and locks it until it is closed or the
// process ends. On a file system without locks it only opens it.
func Lock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if err := tryLock(file); errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) {
		_ = file.Close()
		return nil, ErrLocked
	}
	return file, nil
}
