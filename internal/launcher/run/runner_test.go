package run

import "testing"

func TestQuickStartIsOnlyForOneHostAndDefaults(t *testing.T) {
	for name, test := range map[string]struct {
		hosts Hosts
		flags []string
		pml   string
		want  bool
	}{
		"this machine":         {hosts: Hosts{{Ranks: 2}}, want: true},
		"localhost":            {hosts: Hosts{{Name: "localhost", Ranks: 2}}, want: true},
		"two hosts":            {hosts: Hosts{{Name: "localhost", Ranks: 1}, {Name: "other", Ranks: 1}}},
		"the user's flags":     {hosts: Hosts{{Ranks: 2}}, flags: []string{"--map-by numa"}},
		"the user's transport": {hosts: Hosts{{Ranks: 2}}, pml: "ucx"},
	} {
		for _, variable := range []string{"HWLOC_COMPONENTS", "HWLOC_PLUGINS_PATH", "OMPI_MCA_btl", "OMPI_MCA_mtl"} {
			t.Setenv(variable, "")
		}
		t.Setenv("OMPI_MCA_pml", test.pml)
		runner := Runner{Program: Program{Rankfold: true}, options: Options{MPIFlags: test.flags}, mpirun: &MPIRun{Path: "mpirun", Family: OpenMPI}}
		if line, err := runner.CommandLine(Job{Hosts: test.hosts}); err != nil || (line[0] == "env") != test.want {
			t.Errorf("%s: %q, %v", name, line, err)
		}
	}
}
