from lakelet_command import main

main()
