package gate

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// symbol is a name at the top level of the package in a folder. A method has no folder: its calls are not typed.
type symbol struct{ folder, name string }

// declaration is a function, a method, a type or some variables or constants.
type declaration struct {
	file     string
	receiver *symbol // of a method
	mentions []symbol
}

// program is the declarations of some Go packages, and what they mention of each other. It goes by names alone,
// so it needs no compiler, and errs on the side of too many uses.
type program struct {
	bySymbol map[symbol][]*declaration
	byFile   map[string][]*declaration
	stages   map[string]string // the file that declares each, by name
}

func readProgram(root string, folders ...string) (*program, error) {
	p := &program{map[symbol][]*declaration{}, map[string][]*declaration{}, map[string]string{}}
	positions := token.NewFileSet()
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || file == ".":
			return err
		case entry.IsDir() && (!within(file, folders...) || entry.Name() == "testdata"):
			return fs.SkipDir
		case !within(file, folders...) || path.Ext(file) != ".go" || isGoTest(file) || entry.Name()[0] == '.':
			return nil
		}
		syntax, err := parser.ParseFile(positions, filepath.Join(root, file), nil, parser.SkipObjectResolution)
		if err == nil {
			p.addFile(file, syntax)
		}
		return err
	})
	return p, err
}

func isGoTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

func (p *program) addFile(file string, syntax *ast.File) {
	folder, imports := path.Dir(file), importedFolders(syntax)
	add := func(node ast.Node, receiver *symbol, names ...*ast.Ident) {
		d := &declaration{file: file, receiver: receiver}
		ast.Inspect(node, p.visitor(d, imports))
		p.byFile[file] = append(p.byFile[file], d)
		for _, name := range names {
			declared := symbol{folder, name.Name}
			if receiver != nil {
				declared.folder = ""
			}
			if name.Name != "_" {
				p.bySymbol[declared] = append(p.bySymbol[declared], d)
			}
		}
	}
	ast.Inspect(syntax, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			add(n, receiverOf(folder, n), n.Name)
		case *ast.TypeSpec:
			add(n, nil, n.Name)
		case *ast.ValueSpec:
			add(n, nil, n.Names...)
		default:
			return true
		}
		return false
	})
}

// importedFolders are by the names that a file calls them. The first word of a path is taken for the module's name.
func importedFolders(syntax *ast.File) map[string]string {
	folders := map[string]string{}
	for _, spec := range syntax.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		_, folders[name], _ = strings.Cut(imported, "/")
	}
	return folders
}

func receiverOf(folder string, f *ast.FuncDecl) *symbol {
	if f.Recv != nil && len(f.Recv.List) > 0 {
		for node := range ast.Preorder(f.Recv.List[0].Type) {
			if name, ok := node.(*ast.Ident); ok {
				return &symbol{folder, name.Name}
			}
		}
	}
	return nil
}

// visitor notes what a declaration mentions, and the stages that it declares.
func (p *program) visitor(d *declaration, imports map[string]string) func(ast.Node) bool {
	return func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.Ident:
			d.mentions = append(d.mentions, symbol{path.Dir(d.file), n.Name})
		case *ast.SelectorExpr:
			if qualifier, ok := n.X.(*ast.Ident); ok && imports[qualifier.Name] != "" {
				d.mentions = append(d.mentions, symbol{imports[qualifier.Name], n.Sel.Name})
			}
			d.mentions = append(d.mentions, symbol{name: n.Sel.Name}) // a variable may hide the package
			ast.Inspect(n.X, p.visitor(d, imports))
			return false
		case *ast.CallExpr:
			if name, ok := stageDeclaredBy(n); ok {
				p.stages[name] = d.file
			}
		}
		return true
	}
}

func stageDeclaredBy(call *ast.CallExpr) (string, bool) {
	if callee, ok := call.Fun.(*ast.SelectorExpr); ok && callee.Sel.Name == "NewStage" && len(call.Args) > 0 {
		if literal, ok := call.Args[0].(*ast.BasicLit); ok {
			name, err := strconv.Unquote(literal.Value)
			return name, err == nil
		}
	}
	return "", false
}

// usedBy is the files whose code can run on behalf of one. A method counts once its name and its type are both mentioned.
func (p *program) usedBy(file string) map[string]bool {
	mentioned, files := map[symbol]bool{}, map[string]bool{}
	waiting := map[symbol][]*declaration{} // methods, by a type that is yet to be mentioned
	for work := slices.Clone(p.byFile[file]); len(work) > 0; work = work[1:] {
		d := work[0]
		if d.receiver != nil && !mentioned[*d.receiver] && d.file != file {
			waiting[*d.receiver] = append(waiting[*d.receiver], d)
			continue
		}
		files[d.file] = true
		for _, s := range d.mentions {
			if !mentioned[s] {
				mentioned[s], work = true, append(append(work, p.bySymbol[s]...), waiting[s]...)
			}
		}
	}
	return files
}
