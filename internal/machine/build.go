package machine

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/kernels"
)

// Build identifies the running binary.
var Build = sync.OnceValues(func() (store.Build, error) {
	build := store.Build{Version: "(devel)", Go: runtime.Version(), Kernels: map[string]string{}}
	if info, ok := debug.ReadBuildInfo(); ok {
		build.Version = info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				build.Commit = setting.Value
			}
		}
	}
	err := fs.WalkDir(kernels.Files(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := fs.ReadFile(kernels.Files(), path)
		build.Kernels[path] = fmt.Sprintf("%x", sha256.Sum256(source))
		return err
	})
	if err != nil {
		return build, Failure(err)
	}
	executable, err := os.Executable()
	if err == nil {
		build.SHA256, err = store.HashFile(executable)
	}
	return build, Failure(err)
})
