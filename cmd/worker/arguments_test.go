package main

import (
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

func TestScripts(t *testing.T) { harness.Scripts(t, "testdata") }
