@setlocal
@rem Given a bare `node`, cmd would prefer one in the current folder.
@for %%p in (node.exe) do @set "DUALBRAIN_NODE=%%~$PATH:p"
@"%DUALBRAIN_NODE%" "%~dp0dualbrain" %*
