package launch

import "syscall"

// endWithParent does nothing: only Linux can signal a parent's death.
func endWithParent(*syscall.SysProcAttr) {}
