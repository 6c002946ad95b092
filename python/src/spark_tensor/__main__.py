"""`python -m spark_tensor` is the command `spark-tensor`."""

import sys

from spark_tensor._command import main

sys.exit(main())
