package gate

import (
	"context"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"misfold/fuzz/llvm"
)

// llvmIndex is which files of LLVM include which, and which define passes.
type llvmIndex struct {
	includes, includers map[string][]string
	classes             map[string][]string // whose run method a file defines
	registered          map[string]string   // the name in pipelines of each class in the registry
}

// readLLVMIndex reads the registry, and the libraries that can use an analysis.
func readLLVMIndex(ctx context.Context, change *Change, root string) (*llvmIndex, error) {
	const includeOrClass = `^# *include "([^"]+)"|([A-Za-z0-9_]+)::run\(`
	x := &llvmIndex{map[string][]string{}, map[string][]string{}, map[string][]string{}, map[string]string{}}
	var folders []string
	for _, library := range []string{"Analysis", "Transforms", "CodeGen", "Target"} {
		folders = append(folders, root+"lib/"+library, root+"include/llvm/"+library)
	}
	// With includeOrClass itself, git takes forty times as long.
	lines, err := change.grep(ctx, `^# *include "|::run\(`, folders)
	pattern := regexp.MustCompile(includeOrClass)
	for _, name := range slices.Sorted(maps.Keys(lines)) {
		for _, line := range lines[name] {
			if match := pattern.FindStringSubmatch(line); match != nil {
				x.note(strings.TrimPrefix(name, root), match[1], match[2])
			}
		}
	}
	registry, _ := os.ReadFile(change.Path(root + passRegistry)) // a sparse checkout may lack it
	for _, entry := range regexp.MustCompile(`_PASS\w*\(\s*"([^"]+)",\s*"?(?:\w+::)*(\w+)`).FindAllSubmatch(registry, -1) {
		if x.registered[string(entry[2])] == "" {
			x.registered[string(entry[2])] = string(entry[1])
		}
	}
	return x, err
}

// note takes in a line of a file, which names either a header or a class.
func (x *llvmIndex) note(file, header, class string) {
	if header == "" {
		x.classes[file] = append(x.classes[file], class)
		return
	}
	if strings.HasPrefix(header, "llvm/") {
		header = "include/" + header
	} else {
		header = path.Join(path.Dir(file), header)
	}
	x.includes[file], x.includers[header] = append(x.includes[file], header), append(x.includers[header], file)
}

// passesOf names the passes that a file implements, by its classes or else by its name or folder:
// those that misfold knows, and those that only the registry does.
func (x *llvmIndex) passesOf(file string) (known, others []string) {
	for _, class := range slices.Concat(x.classes[file], []string{stem(file) + "Pass", path.Base(path.Dir(file)) + "Pass"}) {
		if name := llvm.PassOfClass(class); name != "" {
			known = append(known, name)
		} else if name := x.registered[class]; name != "" && !slices.Contains(others, name) {
			others = append(others, name)
		}
	}
	return known, others
}

// dependents are the files that include a header, or the headers through which a source is used: the one of its name,
// or else all of its own library that it includes.
func (x *llvmIndex) dependents(file string) []string {
	if isHeader(file) {
		return slices.Clone(x.includers[file])
	}
	public := "include/llvm/" + libraryOf(file) + "/" + stem(file) + ".h"
	headers := append(slices.Clone(x.includes[file]), public)
	if i := slices.IndexFunc(headers, func(h string) bool { return stem(h) == stem(file) && x.includers[h] != nil }); i >= 0 {
		return headers[i : i+1]
	}
	return slices.DeleteFunc(headers, func(h string) bool { return h == public || libraryOf(h) != libraryOf(file) })
}

func isHeader(file string) bool { return path.Ext(file) != ".cpp" && path.Ext(file) != ".c" }

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
