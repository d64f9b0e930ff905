package stream

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAPipeFallsSilentOnlyAfterItsLastWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const writes, pause = 100, lingering / 2
		var output pipe
		output.turns.Add(1) // we wait for it
		go func() {
			for range writes {
				time.Sleep(pause)
				output.turns.Add(2)
			}
		}()
		start := time.Now()
		isSilent := fallsSilent(t.Context(), lingering, nil, &output)
		if quiet := time.Since(start) - writes*pause; !isSilent || quiet < lingering || quiet > lingering*11/10 {
			t.Errorf("fallsSilent gave %v, %v after the last write", isSilent, quiet)
		}
	})
}

func TestOurOwnWorkIsNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		done := make(chan struct{})
		time.AfterFunc(time.Hour, func() { close(done) })
		if fallsSilent(t.Context(), time.Second, done, new(pipe)) {
			t.Error("a command was blamed while nobody read from it")
		}
	})
}
