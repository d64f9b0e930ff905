# make install        copy the programs, man pages and completions into PREFIX
# make uninstall      remove them
# make dist           pack a binary and a source tarball into dist/
# make test-install   as root: try every way to install, as a user who is not root

PREFIX ?= /usr/local
INSTALL_ROOT = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))

.PHONY: install uninstall dist test-install

# An old worker-cuda would refuse to work with the new worker.
install: all $(if $(wildcard worker-cuda),cuda)
	scripts/install.sh '$(INSTALL_ROOT)'

uninstall:
	scripts/install.sh --remove '$(INSTALL_ROOT)'

dist: export GOFLAGS := -trimpath -buildvcs=false
dist: all $(if $(wildcard worker-cuda),cuda)
	GO_LDFLAGS='$(GO_LDFLAGS)' scripts/with-mpi.sh scripts/dist.sh '$(VERSION)'

test-install: dist
	scripts/test-install.sh dist/rankfold-$(VERSION)
