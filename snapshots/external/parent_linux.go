package external

import "syscall"

// endWithParent has the kernel end a compiler if the explorer is killed and cannot do so itself.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
