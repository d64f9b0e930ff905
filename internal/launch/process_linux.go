package launch

import "syscall"

// endWithParent ends the job even if the launcher is killed.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }
