package cli

// A command is a line of misfold's help, and the struct that holds its flags and runs it.
type command struct {
	name, summary string
	flags         interface{ Help() string }
}

func commands() []command {
	return []command{
		{"hunt", "Generate programs, check them, and reduce and store what fails.", &huntCommand{}},
		{"check", "Check a compiler on given IR, or replay findings.", &checkCommand{}},
		{"reduce", "Shrink a failing file.", &reduceCommand{}},
		{"gate", "Test the passes and targets that changed since a commit.", &gateCommand{}},
		{"worker", "Work for a hunt on another machine.", &workerCommand{}},
		{"report", "Show the counts and findings in an output folder.", &reportCommand{}},
		{"merge", "Join output folders, such as those of shards.", &mergeCommand{}},
		{"compare", "Does TGT refine SRC? With one file, @tgt against @src.", &compareCommand{}},
		{"run", "Interpret @main as lli would, and explain any undefined behaviour.", &runCommand{}},
		{"compile", "Compile to an ELF object, or to a listing.", &compileCommand{}},
		{"opt", "Run the built-in optimiser.", &optCommand{}},
		{"gen", "Print one generated program.", &genCommand{}},
		{"list", "List the built-in compiler's passes, rules, targets or plants.", &listCommand{}},
		{"completion", "Print the script that completes command lines in a shell.", &completionCommand{}},
	}
}

// programFlags are those of misfold itself.
type programFlags struct{ versionFlags }

func (*programFlags) Help() string {
	return `Examples:

	misfold hunt --time 30s
	misfold hunt --first --opt 'opt-22 -passes=instcombine'
	misfold check program.ll

Exit status: 0 nothing wrong; 1 something wrong was found; 2 bad usage or input; 3 nothing could be decided.`
}
