add_custom_target(examples)

foreach(example classify convnet counter custom_op serve spirals train)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE suiro::suiro Threads::Threads)
  add_dependencies(examples ${example})
endforeach()

if(NOT SUIRO_TESTS)
  return()
endif()

# Adds a test that passes if `command`, the remaining arguments, prints `expected`.
function(add_example_test name expected)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

add_example_test(counter "1 2 3 4 5" counter)
add_example_test(spirals "points: (9[5-9]|100)" spirals)
add_example_test(custom_op "outlier: 2\n" custom_op)
add_example_test(convnet "Epoch 4: [^\n]* accuracy (0\\.9[5-9]|1\n).*probability (0\\.9|1\n)"
                 convnet shapes)

# Each of these uses what the one before it left in lines/.
add_test(NAME train_clean COMMAND "${CMAKE_COMMAND}" -E rm -rf lines)
add_example_test(train "^Step 50:.*Step 70:" train lines 70)
add_example_test(train_resumed "^Resumed at step 70\nStep 100:.*Step 200:" train lines 200)
add_example_test(classify "^Class 2: (0\\.9|1\n)"
                 classify lines/frozen.pb images probabilities lines/sample.png)
add_example_test(serve "400 requests, 400 of them" serve lines/saved_model)
set_tests_properties(train_clean PROPERTIES FIXTURES_SETUP empty)
set_tests_properties(train PROPERTIES FIXTURES_REQUIRED empty FIXTURES_SETUP begun)
set_tests_properties(train_resumed PROPERTIES FIXTURES_REQUIRED begun FIXTURES_SETUP trained)
set_tests_properties(classify serve PROPERTIES FIXTURES_REQUIRED trained)
