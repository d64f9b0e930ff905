//go:build cgo

package icu

/*
#cgo linux LDFLAGS: -ldl
#cgo noescape rankfold_icu_cut
#cgo nocallback rankfold_icu_cut
#include <stdlib.h>
#include "library.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"
)

// ICU puts its release into the names of its file and its functions.
const newestRelease, oldestRelease = 120, 50

// everyScript makes ICU load all its dictionaries. Until it has, it takes the
// characters that scripts share, such as ー, for unknown: an answer would depend on the text before.
const everyScript = "中文 ภาษา ພາສາ ភាសា ဘာသာ"

type iterator struct{ c *C.rankfold_icu_iterator }

func load() (version string, err error) {
	if file := os.Getenv(Variable); file != "" {
		if version, err = open(file); err != nil {
			return "", fmt.Errorf("%s does not name it (%w); install ICU and name its libicuuc.so, or unset that", Variable, err)
		}
		return version, nil
	}
	for release := newestRelease; release >= oldestRelease; release-- {
		if version, err = open(fmt.Sprint("libicuuc.so.", release)); err == nil {
			return version, nil
		}
	}
	return "", errors.New("no libicuuc.so was found; install ICU (Debian and Ubuntu: libicu-dev, RHEL: libicu, conda: icu), " +
		"or name that file in " + Variable)
}

func open(file string) (version string, err error) {
	name := C.CString(file)
	defer C.free(unsafe.Pointer(name))
	runtime.LockOSThread() // the text of an error belongs to its thread
	defer runtime.UnlockOSThread()
	var numbers [4]C.uint8_t
	if problem := C.rankfold_icu_load(name, oldestRelease, newestRelease, &numbers[0]); problem != nil {
		return "", errors.New(C.GoString(problem))
	}
	return fmt.Sprintf("%d.%d", numbers[0], numbers[1]), nil
}

// NewBreaker returns a Breaker, once Version has succeeded.
func NewBreaker() *Breaker {
	b := &Breaker{iterator: iterator{C.rankfold_icu_open(Window)}}
	if b.c == nil {
		panic("ICU is out of memory")
	}
	runtime.AddCleanup(b, func(i iterator) { C.rankfold_icu_close(i.c) }, b.iterator)
	b.cut([]byte(everyScript))
	return b
}

// cut returns where each segment of at most a window of text ends.
func (b *Breaker) cut(text []byte) []int32 {
	count := C.rankfold_icu_cut(b.c, (*C.char)(unsafe.Pointer(&text[0])), C.int32_t(len(text)),
		(*C.int32_t)(&b.ends[0]))
	return b.ends[:count]
}
