@rem Opens PowerShell, in which "parfocal" is a command.
@set "PATH=%~dp0;%PATH%"
@cd /d "%USERPROFILE%"
@powershell -NoLogo -NoExit -Command parfocal --help
