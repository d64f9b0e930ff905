package mapreduce_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/rankfold/rankfold"

var add = flag.Bool("add", false, "add the new exported names to those promised")

// Lines are only ever added to the list: each is a promise to users' programs.
func TestPublicNamesAreKept(t *testing.T) {
	const list = "testdata/promised.list"
	text, err := os.ReadFile(list)
	if err != nil {
		t.Fatal(err)
	}
	promised, present := slices.Collect(strings.Lines(string(text))), publicNames(t)
	for _, name := range promised {
		if !slices.Contains(present, name) {
			t.Errorf("removed or changed: %s", name)
		}
	}
	for _, name := range present {
		switch {
		case strings.Contains(name, "/internal/"):
			t.Errorf("an internal type shows in %s", name)
		case slices.Contains(promised, name):
		case *add:
			promised = append(promised, name)
		default:
			t.Errorf("new: %sif it is to be kept for ever, run go test ./mapreduce -run PublicNames -add", name)
		}
	}
	if *add {
		slices.Sort(promised)
		if err := os.WriteFile(list, []byte(strings.Join(promised, "")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// publicNames returns a line for each exported name, field and method, from what
// the compiler has recorded of the public packages.
func publicNames(t *testing.T) (names nameList) {
	var public, aliases []string
	for _, folder := range []string{"mapreduce", "mapreduce/mapreducetest", "text", "text/stopwords", "sortpartition", "shuffle", "gpu"} {
		public = append(public, module+"/"+folder)
	}
	listed, err := exec.Command("go", append([]string{"list", "-export", "-f", "{{.Export}}"}, public...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	files := strings.Split(string(listed), "\n")
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(files[slices.Index(public, path)])
	})
	for _, path := range public {
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			names.addObject(pkg.Name(), object)
			if alias, isAlias := object.Type().(*types.Alias); isAlias && object.Exported() {
				if target := typeText(types.Unalias(alias)); strings.Contains(target, "/internal/") {
					aliases = append(aliases, target, pkg.Name()+"."+name)
				}
			}
		}
	}
	// An internal type goes by the name of its public alias.
	for i := range names {
		names[i] = strings.NewReplacer(aliases...).Replace(names[i])
	}
	return names
}

type nameList []string

func (l *nameList) add(name, what string) { *l = append(*l, name+" "+what+"\n") }

func (l *nameList) addObject(owner string, object types.Object) {
	name := owner + "." + object.Name()
	if _, isType := object.(*types.TypeName); !object.Exported() {
		return
	} else if !isType {
		l.add(name, typeText(object.Type()))
		return
	}
	named := types.Unalias(object.Type()).(*types.Named)
	switch under := named.Underlying().(type) {
	case *types.Struct:
		l.add(name, "type "+typeText(named)+" struct")
		for field := range under.Fields() {
			l.addObject(name, field)
		}
	case *types.Interface:
		if slices.ContainsFunc(slices.Collect(under.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			l.add(name, "type "+typeText(named)+" sealed interface") // users cannot implement it, so it may grow
		} else {
			l.add(name, "type "+typeText(named)+" "+typeText(under))
		}
	default:
		l.add(name, "type "+typeText(named)+" "+typeText(under))
	}
	for method := range named.Methods() {
		if _, byPointer := method.Signature().Recv().Type().(*types.Pointer); byPointer {
			l.addObject(name+"(*)", method)
		} else {
			l.addObject(name, method)
		}
	}
}

// typeText leaves out the names of parameters, which may change.
func typeText(t types.Type) string {
	signature, isFunction := t.(*types.Signature)
	if !isFunction {
		return types.TypeString(t, func(pkg *types.Package) string {
			if strings.Contains(pkg.Path(), "/internal/") {
				return pkg.Path()
			}
			return path.Base(pkg.Path())
		})
	}
	var generic, parameters, results []string
	for parameter := range signature.TypeParams().TypeParams() {
		generic = append(generic, parameter.String()+" "+typeText(parameter.Constraint()))
	}
	for parameter := range signature.Params().Variables() {
		parameters = append(parameters, typeText(parameter.Type()))
	}
	if last := len(parameters) - 1; signature.Variadic() {
		parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
	}
	for result := range signature.Results().Variables() {
		results = append(results, typeText(result.Type()))
	}
	text := fmt.Sprintf("func[%s](%s) (%s)", strings.Join(generic, ", "), strings.Join(parameters, ", "), strings.Join(results, ", "))
	return strings.TrimSuffix(strings.Replace(text, "func[]", "func", 1), " ()")
}
